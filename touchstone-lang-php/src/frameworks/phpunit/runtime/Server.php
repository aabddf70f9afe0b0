<?php

declare(strict_types=1);

namespace Touchstone;

/** Leaves a process that forks, for every job, at the point where it was left. */
final class Server
{
    /** @return array<string, mixed>|null The job, in its child; null in the process that goes on loading. */
    public static function offer(string $root, bool $isLast): ?array
    {
        self::preload();
        State::survey($root);
        // A collection touches every page, which a fork would then have to copy.
        gc_collect_cycles();
        $files = array_values(array_filter(get_included_files(), fn (string $file): bool => str_starts_with($file, $root)));
        $connection = stream_socket_client('unix://' . getenv('TOUCHSTONE_SOCKET'));
        stream_set_timeout($connection, -1);
        fwrite($connection, json_encode(['is_last' => $isLast, 'is_safe' => true, 'is_exact' => true, 'files' => $files]) . "\n");
        if (!$isLast && pcntl_fork() !== 0) {
            return null;
        }
        while (fgets($connection) !== false) {
            $request = fgets($connection);
            $child = pcntl_fork();
            if ($child === 0) {
                posix_setpgid(0, 0);
                return json_decode($request, true);
            }
            fwrite($connection, "$child\n");
            pcntl_waitpid($child, $status);
            fwrite($connection, "$status\n");
        }
        posix_kill(getmypid(), SIGKILL);
    }

    /** Compiling PHPUnit's own classes would otherwise be most of each child's work. */
    private static function preload(): void
    {
        static $isDone = false;
        if ($isDone) {
            return;
        }
        $isDone = true;
        $folder = dirname((new \ReflectionClass(\PHPUnit\Framework\TestCase::class))->getFileName());
        $constraints = [...glob("$folder/Constraint/*.php") ?: [], ...glob("$folder/Constraint/*/*.php") ?: []];
        $names = [
            ...array_map(fn (string $file): string => 'PHPUnit\Framework\Constraint\\' . basename($file, '.php'), $constraints),
            ...array_map(fn (string $file): string => 'PHPUnit\Framework\\' . basename($file, '.php'), glob("$folder/Exception/*Failed*.php") ?: []),
            \PHPUnit\Framework\TestRunner::class,
            \SebastianBergmann\Diff\Differ::class,
            \SebastianBergmann\Exporter\Exporter::class,
        ];
        array_map('class_exists', $names);
        // The PHAR has its libraries under other names.
        if (class_exists(\SebastianBergmann\Comparator\Factory::class)) {
            \SebastianBergmann\Comparator\Factory::getInstance();
        }
    }
}
