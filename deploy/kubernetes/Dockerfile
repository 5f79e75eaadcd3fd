# From the root of the repository:
#   docker build -f deploy/kubernetes/Dockerfile -t simrun:campaign .
FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# With no target named, the program holds all those of `simrun list`.
RUN go run ./cmd/simrun build -o /simrun

FROM debian:trixie-slim
COPY --from=build /simrun /usr/local/bin/simrun
USER 65532:65532
ENTRYPOINT ["simrun"]
