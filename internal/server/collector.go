package server

import (
	"os"
	"runtime"
	"runtime/debug"
)

// smallHeap is the size below which Go's default pace spends about a quarter of each call collecting garbage.
const smallHeap = 32 << 20

// tuneCollector lets a plugin that starts small use five times its live heap, and so collect less often. One that
// links a large provider keeps Go's default, since that much memory would cost more than it saves. GOGC overrides this.
func tuneCollector(heap uint64) {
	if os.Getenv("GOGC") == "" && heap < smallHeap {
		debug.SetGCPercent(400)
	}
}

func heapSize() uint64 {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc
}
