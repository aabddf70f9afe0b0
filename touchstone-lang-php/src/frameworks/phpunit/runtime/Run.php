<?php

declare(strict_types=1);

namespace Touchstone;

use PHPUnit\Framework\TestCase;
use PHPUnit\Framework\TestSuite;

/** Runs the tests that a job names, and writes their results as lines of JSON. */
final class Run
{
    private const MOST_STAGES = 16;
    private const SPARE_BYTES = 256 << 20;

    /** @var array<string, mixed> */
    private static array $setting;
    /** @var array<string, mixed>|null */
    private static ?array $job = null;
    /** @var resource */
    private static $results;
    private static int $startedAt = 0;
    private static bool $isLimited = false;
    private static string $current = '';
    /** @var array<string, true> */
    private static array $dependent = [];

    public static function join(): void
    {
        self::$setting = json_decode(file_get_contents(getenv('TOUCHSTONE_SETTING')), true);
        // Taken out of the environment, so that a test in a process of its own is left alone.
        putenv('TOUCHSTONE_SETTING');
        unset($_SERVER['TOUCHSTONE_SETTING'], $_ENV['TOUCHSTONE_SETTING']);
        if (class_exists(\PHPUnit\Event\Facade::class)) {
            require __DIR__ . '/Tracer.php';
            \PHPUnit\Event\Facade::instance()->registerTracer(new Tracer());
        } else {
            require __DIR__ . '/Listener.php';
        }
        register_shutdown_function(static fn () => self::explainFatalError());
        if (isset(self::$setting['job'])) {
            self::accept(self::$setting['job']);
        } else {
            require __DIR__ . '/Server.php';
            require __DIR__ . '/State.php';
            self::accept(Server::offer(self::$setting['root'], false));
        }
    }

    /** Where a data provider loads a changed class, the latest point to fork from is just before it does. */
    public static function watchLoading(): void
    {
        $waiting = array_flip(array_map(fn (string $file): string => basename($file, '.php'), array_slice(self::$setting['changed'], 0, self::MOST_STAGES)));
        spl_autoload_register(static function (string $class) use (&$waiting): void {
            $name = basename(strtr($class, '\\', '/'));
            if (self::$job === null && isset($waiting[$name])) {
                unset($waiting[$name]);
                self::accept(Server::offer(self::$setting['root'], false));
            }
        }, true, true);
    }

    /** Leaves a fork without freeing the suite, which takes longer than most tests. */
    public static function leave(bool $passed): void
    {
        if (self::$job !== null && class_exists(Server::class, false)) {
            self::tell('left', ['passed' => $passed]);
            posix_kill(getmypid(), SIGKILL);
        }
        exit($passed ? 0 : 1);
    }

    /** @param array<string, mixed>|null $job */
    private static function accept(?array $job): void
    {
        if ($job !== null) {
            [self::$job, self::$startedAt] = [$job, hrtime(true)];
            self::$results = fopen($job['results'], 'a');
        }
    }

    /** @param array<string, mixed> $details */
    private static function tell(string $event, array $details = []): void
    {
        fwrite(self::$results, json_encode(['event' => $event] + $details, JSON_INVALID_UTF8_SUBSTITUTE) . "\n");
    }

    public static function loaded(TestSuite $root): void
    {
        $selection = new Selection($root, self::$job['tests'] ?? null, self::$setting['ignored'] ?? []);
        if (self::$job === null) {
            self::accept(Server::offer(self::$setting['root'], true));
        }
        self::tell('collected', ['seconds' => (hrtime(true) - self::$startedAt) / 1e9]);
        if (self::$job['fail_fast'] && self::$job['tests'] !== null && ini_get('memory_limit') === '-1') {
            // Ends an endless recursion early. A selection that needs this much unmutated gives way to the whole suite.
            self::$isLimited = true;
            ini_set('memory_limit', (string) (memory_get_usage(true) + self::SPARE_BYTES));
        }
        self::$dependent = self::$job['backwards'] ? $selection->dependent : [];
        if (!$selection->apply(self::$job['tests'], self::$job['skip'], self::$job['backwards'])) {
            self::tell('empty');
            exit(0);
        }
    }

    private static function explainFatalError(): void
    {
        ini_set('memory_limit', '-1');
        ['type' => $type, 'message' => $message, 'file' => $file] = error_get_last() ?? ['type' => 0, 'message' => '', 'file' => ''];
        if (self::$isLimited && str_starts_with($message, 'Allowed memory size')) {
            self::tell('runaway');
            self::leave(false);
        }
        if ($type === E_COMPILE_ERROR && (self::$job['fail_fast'] ?? false) && in_array($file, self::$setting['changed'], true)) {
            self::tell('uncompiled', ['output' => $message]);
        }
    }

    /** Only plain text, so that it passes through JSON and the environment unchanged. */
    public static function name(string $class, string $method, int|string|null $dataSet): string
    {
        $escaped = preg_replace_callback('/[^ -~]/', fn (array $byte): string => '%' . bin2hex($byte[0]), (string) $dataSet);
        return $dataSet === null || $dataSet === '' ? "$class::$method" : "$class::$method#$escaped";
    }

    public static function nameOf(object $test): string
    {
        if (!$test instanceof TestCase) {
            return $test->toString();
        }
        return self::name($test::class, method_exists(TestCase::class, 'name') ? $test->name() : $test->getName(false), $test->dataName());
    }

    public static function started(string $name): void
    {
        self::ended();
        self::tell('started', ['name' => self::$current = $name]);
        putenv("TOUCHSTONE_TEST=$name");
        self::$startedAt = hrtime(true);
    }

    public static function result(string $status, string $name, string $output = ''): void
    {
        if (self::$current !== $name) {
            self::started($name);
        }
        // Backwards, PHPUnit skips a test that depends on another. It is one that needs an earlier test.
        $status = isset(self::$dependent[$name]) ? 'failed' : $status;
        self::tell($status, ['output' => $output]);
        if ($status === 'failed' && self::$job['fail_fast']) {
            self::ended();
            self::leave(false);
        }
    }

    /** Only the exit code will tell whether this fails the run. */
    public static function warned(string $name, string $output): void
    {
        self::tell('warned', ['name' => $name, 'output' => $output]);
    }

    public static function ended(): void
    {
        if (self::$current !== '') {
            self::tell('passed', ['seconds' => (hrtime(true) - self::$startedAt) / 1e9]);
            self::tell('ended');
            putenv('TOUCHSTONE_TEST');
            self::$current = '';
        }
    }

    public static function broken(string $output): void
    {
        if (self::$job === null) {
            exit($output);
        }
        self::tell('uncollected', ['output' => $output]);
    }

    public static function finished(): void
    {
        self::ended();
        if (self::$job['with_state']) {
            self::tell('state', ['digest' => State::digest(self::$setting['root'])]);
        }
        if (!self::$job['fail_fast']) {
            self::tell('loaded', ['files' => get_included_files()]);
        }
    }
}

require __DIR__ . '/Selection.php';
