package testcluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// programsVariable hands the programs to the process inside the namespaces.
const programsVariable = "E2E_ISOLATED_PROGRAMS"

// Main starts a cluster, calls tests, stops the cluster and returns an exit code.
//
// Where the kernel allows it, it does so in a copy of this process that has a
// network of its own. Some of Argo CD's ports cannot be bound to loopback, and
// no test can then reach anything that it did not start.
func Main(root string, tests func(*Cluster) int) int {
	code, err := isolateAndRun(context.Background(), root, tests)
	if err != nil {
		fmt.Fprintln(os.Stderr, "test cluster:", err)
		return 1
	}
	return code
}

func isolateAndRun(ctx context.Context, root string, tests func(*Cluster) int) (int, error) {
	if encoded := os.Getenv(programsVariable); encoded != "" {
		var programs Programs
		if err := errors.Join(json.Unmarshal([]byte(encoded), &programs), raiseLoopback()); err != nil {
			return 0, err
		}
		return run(ctx, programs, true, tests)
	}

	programs, err := FindPrograms(ctx, root)
	if err != nil {
		return 0, err
	}
	if err := isolated(exec.CommandContext(ctx, "mount", "-t", "tmpfs", "probe", "/var/run")).Run(); err != nil {
		fmt.Fprintf(os.Stderr, "test cluster: no namespaces here (%v), so Argo CD's metrics port is open to the network\n", err)
		return run(ctx, programs, false, tests)
	}
	encoded, err := json.Marshal(programs)
	if err != nil {
		return 0, err
	}
	self := isolated(exec.CommandContext(ctx, os.Args[0], os.Args[1:]...))
	self.Env = append(os.Environ(), programsVariable+"="+string(encoded))
	self.Stdout, self.Stderr = os.Stdout, os.Stderr
	if err := self.Run(); self.ProcessState == nil || !self.ProcessState.Exited() {
		return 0, err
	}
	return self.ProcessState.ExitCode(), nil
}

func run(ctx context.Context, programs Programs, isolated bool, tests func(*Cluster) int) (code int, err error) {
	dir, err := os.MkdirTemp("", "steward-e2e-")
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithCancel(ctx)
	c := &Cluster{Programs: programs, dir: dir, isolated: isolated}
	if err = c.start(ctx); err == nil {
		code = tests(c)
	}
	cancel()
	c.running.Wait()
	if err != nil || code != 0 {
		fmt.Fprintln(os.Stderr, "test cluster: its logs are in", dir)
		return code, err
	}
	return 0, os.RemoveAll(dir)
}

// isolated gives cmd a network and mounts of its own, and the rights to set them up.
func isolated(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	if os.Getuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	return cmd
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err == nil {
		request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	}
	return errors.Join(err, unix.Close(socket))
}
