package health

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// scriptTimeout is Argo CD's limit.
const scriptTimeout = time.Second

// program is a script compiled once, to be run for many objects.
type program struct {
	proto    *lua.FunctionProto
	openLibs bool
}

func compile(s script) (*program, error) {
	const name = "health.lua"
	chunk, err := parse.Parse(strings.NewReader(s.source), name)
	if err != nil {
		return nil, errors.New(strings.TrimSpace(err.Error()))
	}
	proto, err := lua.Compile(chunk, name)
	if err != nil {
		return nil, err
	}
	return &program{proto: proto, openLibs: s.openLibs}, nil
}

// run uses a fresh state, so that one object's globals cannot reach the next.
func (p *program) run(obj *unstructured.Unstructured) (Verdict, error) {
	state := newSandbox(p.openLibs)
	defer state.Close()
	ctx, cancel := context.WithTimeout(context.Background(), scriptTimeout)
	defer cancel()
	state.SetContext(ctx)
	state.SetGlobal("obj", toLua(state, obj.Object))
	state.SetGlobal("actionParams", state.NewTable())

	state.Push(state.NewFunctionFromProto(p.proto))
	if err := state.PCall(0, 1, nil); err != nil {
		if raised, ok := errors.AsType[*lua.ApiError](err); ok {
			raised.StackTrace = ""
		}
		return Verdict{}, err
	}
	return toVerdict(state.Get(-1))
}

// newSandbox offers what Argo CD's does, less all that reaches files, programs or
// stdout: a script comes from a cluster, but runs on the user's machine.
func newSandbox(openLibs bool) *lua.LState {
	state := lua.NewState(lua.Options{SkipOpenLibs: true, MinimizeStackMemory: true, RegistrySize: 256, RegistryMaxSize: lua.RegistrySize * 20})
	modules := map[string]lua.LValue{}
	open := func(name string, library lua.LGFunction) {
		state.Push(state.NewFunction(library))
		state.Push(lua.LString(name))
		state.Call(1, 1)
		modules[name] = state.Get(-1)
		state.Pop(1)
	}
	open(lua.BaseLibName, lua.OpenBase)
	open(lua.TabLibName, lua.OpenTable)
	open(lua.OsLibName, lua.OpenOs)
	os := state.NewTable()
	for _, safe := range []string{"time", "date"} {
		os.RawSetString(safe, state.GetField(modules[lua.OsLibName], safe))
	}
	modules[lua.OsLibName] = os
	for _, unsafe := range []string{lua.OsLibName, "dofile", "loadfile", "module", "_printregs"} {
		state.SetGlobal(unsafe, lua.LNil)
	}
	if openLibs {
		open(lua.StringLibName, lua.OpenString)
		open(lua.MathLibName, lua.OpenMath)
		state.SetGlobal(lua.OsLibName, os)
	}
	state.Register("print", func(*lua.LState) int { return 0 })
	state.Register("require", func(l *lua.LState) int {
		module, found := modules[l.CheckString(1)]
		if !found {
			l.RaiseError("module %s not found", l.CheckString(1))
		}
		l.Push(module)
		return 1
	})
	return state
}

func toLua(state *lua.LState, value any) lua.LValue {
	switch v := value.(type) {
	case bool:
		return lua.LBool(v)
	case int64:
		return lua.LNumber(v)
	case float64:
		return lua.LNumber(v)
	case string:
		return lua.LString(v)
	case []any:
		table := state.CreateTable(len(v), 0)
		for _, item := range v {
			table.Append(toLua(state, item))
		}
		return table
	case map[string]any:
		table := state.CreateTable(0, len(v))
		for key, item := range v {
			table.RawSetString(key, toLua(state, item))
		}
		return table
	default:
		return lua.LNil
	}
}

func toVerdict(result lua.LValue) (Verdict, error) {
	if result == lua.LNil {
		return Verdict{}, nil
	}
	table, ok := result.(*lua.LTable)
	if !ok {
		return Verdict{}, fmt.Errorf("the script returned a %s, not a table", result.Type())
	}
	if key, _ := table.Next(lua.LNil); key == lua.LNil {
		return Verdict{}, nil
	}
	status := Status(lua.LVAsString(table.RawGetString("status")))
	if !slices.Contains([]Status{Healthy, Suspended, Progressing, Missing, Degraded, Unknown}, status) {
		return Verdict{Status: Unknown, Message: "Lua returned an invalid health status"}, nil
	}
	return Verdict{Status: status, Message: lua.LVAsString(table.RawGetString("message"))}, nil
}
