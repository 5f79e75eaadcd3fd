version: "2"

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, nolintlint, predeclared, revive, unconvert, unparam, wastedassign]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck, disableChecksOnMethods]
        - name: package-comments
        - name: indent-error-flow
        - name: unreachable-code
    # A package imports only its own sub-packages and the rows below it (docs/architecture.md).
    depguard:
      rules:
        protocols:
          files: ["${base-path}/protocols/**", "!$test"]
          deny: &module
            - {pkg: github.com/quorumsim/quorumsim, desc: it is not in a lower row}
        # The rows below allow all of internal/, so these three say what lies where in it.
        internal:
          files: ["${base-path}/internal/**", "!${base-path}/internal/zoo/**", "!${base-path}/internal/unruly/**", "!$test"]
          list-mode: lax
          deny: *module
          allow: [github.com/quorumsim/quorumsim/internal]
        below-zoo:
          files: ["$all", "!${base-path}/cli/**", "!${base-path}/cmd/**", "!${base-path}/internal/zoo/**", "!$test"]
          deny: [{pkg: github.com/quorumsim/quorumsim/internal/zoo, desc: it is not in a lower row}]
        unruly:
          files: ["$all", "!${base-path}/internal/unruly/**", "!$test"]
          deny: [{pkg: github.com/quorumsim/quorumsim/internal/unruly, desc: it is for tests}]
        neutral:
          files: ["$all", "!${base-path}/targets/**", "!${base-path}/examples/**", "!$test"]
          deny: [{pkg: github.com/quorumsim/quorumsim/protocols, desc: only targets and examples know a protocol}]
        sim:
          files: ["${base-path}/sim/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/quorumsim/quorumsim/internal
            - github.com/quorumsim/quorumsim/sim$
            - github.com/quorumsim/quorumsim/sim/
        network:
          files: ["${base-path}/network/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/quorumsim/quorumsim/internal
            - github.com/quorumsim/quorumsim/sim$
            - github.com/quorumsim/quorumsim/sim/
            - github.com/quorumsim/quorumsim/network
        checkers:
          files: ["${base-path}/checkers/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/quorumsim/quorumsim/internal
            - github.com/quorumsim/quorumsim/sim$
            - github.com/quorumsim/quorumsim/sim/
            - github.com/quorumsim/quorumsim/checkers
        faults:
          files: ["${base-path}/faults/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/quorumsim/quorumsim/internal
            - github.com/quorumsim/quorumsim/sim$
            - github.com/quorumsim/quorumsim/sim/
            - github.com/quorumsim/quorumsim/network
            - github.com/quorumsim/quorumsim/checkers
            - github.com/quorumsim/quorumsim/faults
        workload:
          files: ["${base-path}/workload/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/quorumsim/quorumsim/internal
            - github.com/quorumsim/quorumsim/sim$
            - github.com/quorumsim/quorumsim/sim/
            - github.com/quorumsim/quorumsim/network
            - github.com/quorumsim/quorumsim/checkers
            - github.com/quorumsim/quorumsim/workload
        scenario:
          files: ["${base-path}/scenario/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/quorumsim/quorumsim/internal
            - github.com/quorumsim/quorumsim/sim$
            - github.com/quorumsim/quorumsim/sim/
            - github.com/quorumsim/quorumsim/network
            - github.com/quorumsim/quorumsim/checkers
            - github.com/quorumsim/quorumsim/faults
            - github.com/quorumsim/quorumsim/workload
            - github.com/quorumsim/quorumsim/scenario
        explore:
          files: ["${base-path}/explore/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/quorumsim/quorumsim/internal
            - github.com/quorumsim/quorumsim/sim$
            - github.com/quorumsim/quorumsim/sim/
            - github.com/quorumsim/quorumsim/network
            - github.com/quorumsim/quorumsim/checkers
            - github.com/quorumsim/quorumsim/faults
            - github.com/quorumsim/quorumsim/workload
            - github.com/quorumsim/quorumsim/scenario
            - github.com/quorumsim/quorumsim/explore
        report:
          files: ["${base-path}/report/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/quorumsim/quorumsim/internal
            - github.com/quorumsim/quorumsim/sim$
            - github.com/quorumsim/quorumsim/sim/
            - github.com/quorumsim/quorumsim/network
            - github.com/quorumsim/quorumsim/checkers
            - github.com/quorumsim/quorumsim/faults
            - github.com/quorumsim/quorumsim/workload
            - github.com/quorumsim/quorumsim/scenario
            - github.com/quorumsim/quorumsim/report
        targets:
          files: ["${base-path}/targets/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/quorumsim/quorumsim/internal
            - github.com/quorumsim/quorumsim/sim$
            - github.com/quorumsim/quorumsim/sim/
            - github.com/quorumsim/quorumsim/network
            - github.com/quorumsim/quorumsim/checkers
            - github.com/quorumsim/quorumsim/faults
            - github.com/quorumsim/quorumsim/workload
            - github.com/quorumsim/quorumsim/scenario
            - github.com/quorumsim/quorumsim/targets
            - github.com/quorumsim/quorumsim/protocols
        latency:
          files: ["${base-path}/latency/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/quorumsim/quorumsim/internal
            - github.com/quorumsim/quorumsim/sim$
            - github.com/quorumsim/quorumsim/sim/
            - github.com/quorumsim/quorumsim/network
            - github.com/quorumsim/quorumsim/checkers
            - github.com/quorumsim/quorumsim/faults
            - github.com/quorumsim/quorumsim/workload
            - github.com/quorumsim/quorumsim/scenario
            - github.com/quorumsim/quorumsim/explore
            - github.com/quorumsim/quorumsim/report
            - github.com/quorumsim/quorumsim/latency
        zoo:
          files: ["${base-path}/internal/zoo/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/quorumsim/quorumsim/internal
            - github.com/quorumsim/quorumsim/sim$
            - github.com/quorumsim/quorumsim/sim/
            - github.com/quorumsim/quorumsim/network
            - github.com/quorumsim/quorumsim/checkers
            - github.com/quorumsim/quorumsim/faults
            - github.com/quorumsim/quorumsim/workload
            - github.com/quorumsim/quorumsim/scenario
            - github.com/quorumsim/quorumsim/explore
            - github.com/quorumsim/quorumsim/report
        cli:
          files: ["${base-path}/cli/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/quorumsim/quorumsim/internal
            - github.com/quorumsim/quorumsim/sim$
            - github.com/quorumsim/quorumsim/sim/
            - github.com/quorumsim/quorumsim/network
            - github.com/quorumsim/quorumsim/checkers
            - github.com/quorumsim/quorumsim/faults
            - github.com/quorumsim/quorumsim/workload
            - github.com/quorumsim/quorumsim/scenario
            - github.com/quorumsim/quorumsim/explore
            - github.com/quorumsim/quorumsim/report
            - github.com/quorumsim/quorumsim/latency
            - github.com/quorumsim/quorumsim/cli
        simtest:
          files: ["${base-path}/simtest/**", "!$test"]
          list-mode: lax
          deny: *module
          allow:
            - github.com/quorumsim/quorumsim/internal
            - github.com/quorumsim/quorumsim/sim$
            - github.com/quorumsim/quorumsim/sim/
            - github.com/quorumsim/quorumsim/network
            - github.com/quorumsim/quorumsim/checkers
            - github.com/quorumsim/quorumsim/faults
            - github.com/quorumsim/quorumsim/workload
            - github.com/quorumsim/quorumsim/scenario
            - github.com/quorumsim/quorumsim/explore
            - github.com/quorumsim/quorumsim/report
            - github.com/quorumsim/quorumsim/latency
            - github.com/quorumsim/quorumsim/simtest
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
