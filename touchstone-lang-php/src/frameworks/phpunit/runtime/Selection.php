<?php

declare(strict_types=1);

namespace Touchstone;

use PHPUnit\Framework\TestCase;
use PHPUnit\Framework\TestSuite;

/** Chooses tests as objects, because `--filter` is a pattern that can match other data sets than were meant. */
final class Selection
{
    /** @var array<string, true> The tests that depend on another. */
    public array $dependent = [];
    /** @var array<string, list<array{int, list<TestSuite>, object}>> By name: the place in the order, the suites around, the test. */
    private array $tests = [];
    /** @var array<string, true> The methods and classes that some test depends on. */
    private array $required = [];
    private int $count = 0;

    /** @var array<string, int>|null The methods whose data sets are worth indexing. */
    private ?array $methods = null;

    /**
     * @param list<string>|null $wanted The tests that will be asked for, where that is known already.
     * @param list<string> $ignored The files whose tests are left out.
     */
    public function __construct(TestSuite $root, ?array $wanted, private array $ignored)
    {
        $this->methods = $wanted === null ? null : array_flip(array_map(fn (string $name): string => explode('#', $name)[0], $wanted));
        $this->index([$root]);
        if ($this->methods !== null && $this->dependent !== []) {
            [$this->methods, $this->tests] = [null, []];
            $this->index([$root]);
        }
    }

    /** @param list<TestSuite> $suites */
    private function index(array $suites): void
    {
        // Iterating applies the project's own filters, such as excluded groups.
        foreach (end($suites) as $test) {
            if ($test instanceof TestSuite) {
                if ($this->isWanted(method_exists($test, 'name') ? $test->name() : $test->getName())) {
                    $this->index([...$suites, $test]);
                }
                continue;
            }
            $name = Run::nameOf($test);
            $this->tests[$name][] = [$this->count++, $suites, $test];
            foreach ($test instanceof TestCase ? $test->requires() : [] as $dependency) {
                $this->dependent[$name] = $this->required[preg_replace('/::class$/', '', $dependency->getTarget())] = true;
            }
        }
    }

    private function isWanted(string $suite): bool
    {
        if (str_contains($suite, '::')) {
            return $this->methods === null || isset($this->methods[$suite]);
        }
        return !class_exists($suite, false) || !in_array((new \ReflectionClass($suite))->getFileName(), $this->ignored, true);
    }

    /**
     * @param array<string, int> $names
     * @return array<string, int>
     */
    private function withRequired(array $names): array
    {
        foreach (array_intersect_key($names, $this->dependent) ? $this->tests : [] as $name => $_) {
            if (isset($this->required[explode('#', $name)[0]]) || isset($this->required[explode('::', $name)[0]])) {
                $names[$name] = 0;
            }
        }
        return $names;
    }

    /**
     * @param list<string>|null $names
     * @param list<string> $skip
     * @return bool Whether any test is left.
     */
    public function apply(?array $names, array $skip, bool $backwards): bool
    {
        $names = $this->withRequired(array_flip($names ?? array_keys($this->tests)));
        $chosen = [];
        foreach (array_diff_key($names, array_flip($skip)) as $name => $_) {
            foreach ($this->tests[$name] ?? [] as $entry) {
                $chosen[$entry[0]] = $entry;
            }
        }
        $backwards ? krsort($chosen) : ksort($chosen);
        $members = $kept = [];
        foreach ($chosen as [, $suites, $test]) {
            foreach ($suites as $depth => $suite) {
                $member = $suites[$depth + 1] ?? $test;
                $members[spl_object_id($suite)][spl_object_id($member)] = $member;
                $kept[spl_object_id($suite)] = $suite;
            }
        }
        foreach ($kept as $id => $suite) {
            $suite->setTests(array_values($members[$id]));
        }
        return $chosen !== [];
    }
}
