// Package touchstoneprobe switches mutants on, and notes which tests reach them.
// It is built into the user's modules, so it keeps to Go 1.12.
package touchstoneprobe

import (
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"
)

// Touchstone sets these two when it writes the file.
const (
	sites      = 65536
	defaultLog = "probe.log"
)

const (
	// A loop may be long and still end. One that ends within this time is never called a runaway.
	patience = 100 * time.Millisecond
	// Endless recursion would otherwise fill a gigabyte before it crashed.
	stackLimit = 128 << 20
)

// Active is the number of the mutant that is switched on, or 0.
var Active = number("TOUCHSTONE_MUTANT")

var (
	crashAt   = number("TOUCHSTONE_CRASH")
	passLimit = int64(number("TOUCHSTONE_PASSES"))
	passes    int64
	// When the passes first went over their limit.
	suspected time.Time
	started   = time.Now()
	log       *os.File
	// A test that starts its own binary again is still the test that is running.
	isChild        = os.Getenv("TOUCHSTONE_PARENT") != "" && number("TOUCHSTONE_PARENT") != os.Getpid()
	test    uint32 = 1
	lastHit [sites]uint32
)

func number(name string) int {
	value, _ := strconv.Atoi(os.Getenv(name))
	return value
}

func init() {
	path := os.Getenv("TOUCHSTONE_TRACE")
	if os.Getenv("TOUCHSTONE_MUTANT") == "" {
		// No mutant can be switched on here: this is a coverage run, or a test gave its child another environment.
		path = defaultLog
	} else {
		debug.SetMaxStack(stackLimit)
		// The runtime reports a deadlock itself, but not in a program with C code, as most are that import net.
		if runtime.NumCgoCall() > 0 {
			watchLocks("")
		}
	}
	if path != "" {
		log, _ = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0600)
		if !isChild {
			_ = os.Setenv("TOUCHSTONE_PARENT", strconv.Itoa(os.Getpid()))
		}
	}
}

func note(kind string, value int64, name string) {
	_, _ = log.WriteString(kind + " " + strconv.FormatInt(value, 10) + " " + name + "\n")
}

// Enter is the first statement of each test.
//
//go:norace
func Enter(name string) {
	test++
	passes = 0
	suspected = time.Time{}
	if log != nil && !isChild {
		note("test", int64(time.Since(started)), name)
	}
}

// At stands before each place that is measured or has mutants. It returns Active.
//
//go:norace
func At(site int) int {
	if log != nil || site == crashAt {
		hit(site)
	}
	return Active
}

//go:norace
func hit(site int) {
	if site == crashAt {
		os.Exit(3)
	}
	if lastHit[site] != test {
		lastHit[site] = test
		note("site", int64(site), "")
	}
}

// Pass is the first statement of each loop that could run for ever.
//
//go:norace
func Pass() {
	passes++
	if passes > passLimit {
		overLimit()
	}
}

//go:norace
func overLimit() {
	switch {
	case Active == 0:
		passLimit = 2 * passes
		if log != nil {
			note("passes", passLimit, "")
		}
	case passes%1024 != 0:
	case suspected.IsZero():
		suspected = time.Now()
	case time.Since(suspected) > patience:
		giveUp()
	}
}

func giveUp() {
	_, _ = os.NewFile(2, "stderr").WriteString("\ntouchstone: runaway loop\n")
	os.Exit(3)
}

// A timer, because tests may count their goroutines.
func watchLocks(earlier string) {
	time.AfterFunc(2*patience, func() {
		stuck := lockedOut()
		if stuck != "" && stuck == earlier {
			giveUp()
		}
		watchLocks(stuck)
	})
}

// lockedOut gives the other goroutines' stacks if some wait for a mutex, and the rest only for those to end.
func lockedOut() string {
	dump := make([]byte, 1<<16)
	size := runtime.Stack(dump, true)
	others := strings.Split(string(dump[:size]), "\n\n")[1:]
	waitsForLock := false
	for _, stack := range others {
		isLocked := strings.Contains(stack, " [sync.Mutex.") || strings.Contains(stack, " [sync.RWMutex.")
		isJoining := strings.Contains(stack, " [chan receive]:\ntesting.") || strings.Contains(stack, "\nsync.(*WaitGroup).Wait(")
		if !isLocked && !isJoining {
			return ""
		}
		waitsForLock = waitsForLock || isLocked
	}
	if !waitsForLock || size == len(dump) {
		return ""
	}
	return strings.Join(others, "")
}
