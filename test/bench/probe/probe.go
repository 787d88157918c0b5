//go:build unix

// Package probe lets the benchmark read a plugin's CPU time and allocations, and profile it.
package probe

import (
	"errors"
	"net"
	"net/rpc"
	"os"
	"runtime"
	"runtime/pprof"
	"syscall"
	"time"
)

// Variable names the environment variable that holds the path of the probe's socket.
const Variable = "BENCH_PROBE"

// Usage is what a process has used since it started.
type Usage struct {
	CPU            time.Duration
	Bytes, Objects uint64
}

// Own returns the usage of this process.
func Own() (Usage, error) {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var used syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	return Usage{CPU: time.Duration(used.Utime.Nano() + used.Stime.Nano()), Bytes: memory.TotalAlloc, Objects: memory.Mallocs}, err
}

// Serve answers a Client in the background, if Variable is set.
func Serve() error {
	socket := os.Getenv(Variable)
	if socket == "" {
		return nil
	}
	if err := rpc.RegisterName("Probe", &service{}); err != nil {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err == nil {
		go rpc.Accept(listener)
	}
	return err
}

type service struct{ cpu *os.File }

func (*service) Usage(_ struct{}, usage *Usage) (err error) {
	*usage, err = Own()
	return err
}

func (s *service) StartProfile(path string, _ *struct{}) (err error) {
	if s.cpu, err = os.Create(path); err != nil {
		return err
	}
	return pprof.StartCPUProfile(s.cpu)
}

func (s *service) StopProfile(allocationsPath string, _ *struct{}) error {
	pprof.StopCPUProfile()
	allocations, err := os.Create(allocationsPath)
	if err != nil {
		return err
	}
	runtime.GC() // the profile is as of the last collection
	return errors.Join(pprof.Lookup("allocs").WriteTo(allocations, 0), allocations.Close(), s.cpu.Close())
}

// Client talks to the probe in another process.
type Client struct{ *rpc.Client }

// Dial connects to a probe.
func Dial(socket string) (Client, error) {
	client, err := rpc.Dial("unix", socket)
	return Client{client}, err
}

// Usage returns the usage of the process.
func (c Client) Usage() (usage Usage, err error) {
	err = c.Call("Probe.Usage", struct{}{}, &usage)
	return usage, err
}

// Profile writes a profile of the process's CPU during some work, and one of all its allocations so far.
func (c Client) Profile(cpuPath, allocationsPath string, work func() error) error {
	if err := c.Call("Probe.StartProfile", cpuPath, nil); err != nil {
		return err
	}
	return errors.Join(work(), c.Call("Probe.StopProfile", allocationsPath, nil))
}
