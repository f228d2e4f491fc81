package launch

import (
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// relayDelay spares a child that ends at once the threads that handling signals
// takes. Until then a signal ends nvshim, and with it the child.
const relayDelay = 2 * time.Millisecond

// relay passes this process's signals on to the present child. It is set up
// once, after the first child has started, and never taken down: both cost time.
var relay struct {
	once        sync.Once
	target      atomic.Int64 // as kill takes it; 0 while there is no child
	interrupted atomic.Bool
}

// relaySignals returns a function that ends the relay and reports whether
// nvshim was told to stop.
func relaySignals(pid int, ownGroup bool) (stop func() bool) {
	if ownGroup {
		pid = -pid
	}
	relay.target.Store(int64(pid))
	relay.once.Do(func() {
		signals := make(chan os.Signal, 8)
		wanted := []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT}
		if ownGroup {
			wanted = append(wanted, syscall.SIGTSTP, syscall.SIGCONT)
		}
		time.AfterFunc(relayDelay, func() {
			for _, sig := range wanted {
				if !signal.Ignored(sig) {
					signal.Notify(signals, sig)
				}
			}
			for sig := range signals {
				pass(sig.(syscall.Signal))
			}
		})
	})
	return func() bool {
		relay.target.Store(0)
		return relay.interrupted.Load()
	}
}

func pass(sig syscall.Signal) {
	target := int(relay.target.Load())
	stops := sig != syscall.SIGTSTP && sig != syscall.SIGCONT
	if stops {
		relay.interrupted.Store(true)
	}
	switch {
	case target == 0 && stops:
		Status{Signal: int(sig)}.Exit()
	case target == 0:
	case target > 0 && (sig == syscall.SIGINT || sig == syscall.SIGQUIT) && inForeground():
		// The terminal has sent it to the child too.
	case sig == syscall.SIGTSTP:
		_ = syscall.Kill(target, syscall.SIGSTOP)
	default:
		_ = syscall.Kill(target, sig)
	}
	if sig == syscall.SIGTSTP {
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	}
}
