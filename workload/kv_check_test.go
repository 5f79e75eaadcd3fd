package workload_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

type handler func(message any)

func (h handler) Receive(_ sim.ID, message any) { h(message) }
func (handler) Timer(int)                       {}

// serving returns a target whose nodes answer at once: from one machine, which is correct, or each from its own.
func serving(shared bool, services ...*workload.Service) *scenario.Target {
	return &scenario.Target{Name: "serving", Services: services, Setup: func(c *scenario.Config) (scenario.System, error) {
		common := c.Service.New()
		return scenario.System{Timeout: time.Second, SendOnce: true, Start: func(env *sim.Env) sim.Node {
			machine := common
			if !shared {
				machine = c.Service.New()
			}
			return handler(func(message any) {
				request := message.(*workload.Request)
				workload.Answer(env, request.Client, request.Seq, machine.Apply(request.Command))
			})
		}}, nil
	}}
}

func run(t *testing.T, target *scenario.Target, seed uint64) *scenario.Result {
	s := scenario.New(target)
	s.Seed = seed
	s.Workload.Clients, s.Workload.Operations, s.Workload.Keys = 4, 80, 2
	s.Workload.Roam, s.Workload.Think = sim.Always, sim.Range{}
	result, err := scenario.Run(target, s, scenario.Probes{})
	require.NoError(t, err)
	return result
}

func copyOf(original *workload.Service, edit func(*workload.Service)) *workload.Service {
	mine := *original
	edit(&mine)
	return &mine
}

// framed is the machine of KV, for commands that begin with one more byte.
type framed struct{ workload.Machine }

func (f framed) Apply(command []byte) []byte { return f.Machine.Apply(command[1:]) }

func frame(s *workload.Service) {
	s.New = func() workload.Machine { return framed{workload.KV.New()} }
	s.Encode = func(buffer []byte, op *workload.Op) ([]byte, bool, error) {
		return encodeWithDelete(append(buffer, 0xff), op)
	}
}

func encodeWithDelete(buffer []byte, op *workload.Op) ([]byte, bool, error) {
	if op.Do == "delete" {
		op = &workload.Op{Do: "put", Key: op.Key}
	}
	return workload.KV.Encode(buffer, op)
}

func drawWithDelete(d *workload.Draw) workload.Op {
	if !d.ReadOnly && d.Rand.OneIn(3) {
		return workload.Op{Do: "delete", Key: d.Key}
	}
	return workload.KV.Draw(d)
}

func repeatValues(s *workload.Service) {
	draw := s.Draw
	s.Draw = func(d *workload.Draw) workload.Op {
		d.Unique = sim.Pick(d.Rand, "", "a", "b", "aa", "ab")
		return draw(d)
	}
}

func TestACopyOfKVKeepsItsCheck(t *testing.T) {
	for name, service := range map[string]*workload.Service{
		"unchanged":                    copyOf(workload.KV, func(*workload.Service) {}),
		"another name":                 copyOf(workload.KV, func(s *workload.Service) { s.Name = "mine" }),
		"values that repeat":           copyOf(workload.KV, repeatValues),
		"registers that repeat":        copyOf(workload.Registers, repeatValues),
		"its own commands and machine": copyOf(workload.KV, frame),
		"made of the parts": {
			Name: "parts", New: workload.KV.New, Draw: workload.KV.Draw, Encode: workload.KV.Encode, Check: workload.KV.Check,
		},
		"a verb that Encode translates": copyOf(workload.KV, func(s *workload.Service) {
			s.Draw, s.Encode = drawWithDelete, encodeWithDelete
		}),
		"keys that Encode merges": copyOf(workload.KV, func(s *workload.Service) {
			s.Encode = func(buffer []byte, op *workload.Op) ([]byte, bool, error) {
				merged := *op
				merged.Key = "one"
				return workload.KV.Encode(buffer, &merged)
			}
		}),
	} {
		t.Run(name, func(t *testing.T) {
			require.NotNil(t, clients.CheckOf(service).KeyValue)
			require.NotNil(t, clients.CheckOf(service).Picture)
			for seed := range uint64(50) {
				require.Equal(t, scenario.Pass, run(t, serving(true, service), seed).Verdict, "seed %d", seed)
				stale := run(t, serving(false, service), seed)
				require.Equal(t, scenario.Fail, stale.Verdict, "seed %d", seed)
				require.Equal(t, checkers.Linearizability, stale.Violation.Check)
			}
		})
	}
}

func TestACopyIsCheckedByItsOwnModel(t *testing.T) {
	agreeing := func(agrees bool) func(*workload.Service) {
		return func(s *workload.Service) {
			s.Model = &porcupine.Model{Init: func() any { return 0 }, Step: func(state, _, _ any) (bool, any) { return agrees, state }}
		}
	}
	for _, original := range workload.Services {
		lax, strict := copyOf(original, agreeing(true)), copyOf(original, agreeing(false))
		require.Nil(t, clients.CheckOf(lax).KeyValue)
		require.Equal(t, scenario.Pass, run(t, serving(false, lax), 1).Verdict, original.Name)
		require.Equal(t, scenario.Fail, run(t, serving(true, strict), 1).Verdict, original.Name)
	}
}

type doubling struct{ workload.Machine }

func (d doubling) Apply(command []byte) []byte { return bytes.Repeat(d.Machine.Apply(command), 2) }

func TestACopyWithAWrongMachineFails(t *testing.T) {
	for _, original := range workload.Services {
		wrong := copyOf(original, func(s *workload.Service) {
			s.New = func() workload.Machine { return doubling{original.New()} }
		})
		require.Equal(t, scenario.Fail, run(t, serving(true, wrong), 1).Verdict, original.Name)
	}
}

func TestACopyWithAnOperationOfUnknownMeaningIsNotPassed(t *testing.T) {
	service := copyOf(workload.KV, frame)
	service.Draw = drawWithDelete
	result := run(t, serving(true, service), 1)
	require.Equal(t, scenario.Unknown, result.Verdict)
	require.Regexp(t, "needs a Check or Model.*: delete . is no get", result.Reason)
}

func TestACopyCannotHideBehindItsOriginal(t *testing.T) {
	target := serving(true, workload.KV, copyOf(workload.KV, repeatValues))
	require.ErrorContains(t, target.Validate(scenario.New(target)), `two services are named "kv"`)
	weighted := serving(true, workload.KV, workload.KV, workload.Adder)
	require.NoError(t, weighted.Validate(scenario.New(weighted)))
}

func TestACopyTakesOperationsInTheCaseThatItKnows(t *testing.T) {
	const file = "{format: 1, target: serving, workload: {service: kv, operations: [{do: PUT, key: x, value: a}]}}"
	shouting := copyOf(workload.KV, func(s *workload.Service) {
		s.Encode = func(buffer []byte, op *workload.Op) ([]byte, bool, error) {
			return workload.KV.Encode(buffer, &workload.Op{Do: strings.ReplaceAll(op.Do, "PUT", "append"), Key: op.Key, Value: op.Value})
		}
	})
	for want, service := range map[string]*workload.Service{"put": copyOf(workload.KV, repeatValues), "PUT": shouting} {
		_, s, err := scenario.Parse("case.yaml", []byte(file), serving(true, service))
		require.NoError(t, err)
		require.Equal(t, want, s.Workload.List[0].Do)
	}
}
