<?php

declare(strict_types=1);

namespace Touchstone;

use PHPUnit\Framework\AssertionFailedError;
use PHPUnit\Framework\ErrorTestCase;
use PHPUnit\Framework\Test;
use PHPUnit\Framework\TestListenerDefaultImplementation;
use PHPUnit\Framework\TestResult;
use PHPUnit\Framework\TestSuite;
use PHPUnit\Framework\Warning;
use PHPUnit\TextUI\ResultPrinter;

/** Hears PHPUnit 9, as its printer. */
final class Listener implements ResultPrinter
{
    use TestListenerDefaultImplementation;

    private ?TestSuite $root = null;

    public function startTestSuite(TestSuite $suite): void
    {
        if ($this->root === null) {
            Run::loaded($this->root = $suite);
        }
    }

    public function startTest(Test $test): void
    {
        Run::started(Run::nameOf($test));
    }

    public function addError(Test $test, \Throwable $t, float $time): void
    {
        if ($test instanceof ErrorTestCase) {
            Run::broken($t->getMessage());
        }
        Run::result('failed', Run::nameOf($test), $t->getMessage());
    }

    public function addFailure(Test $test, AssertionFailedError $e, float $time): void
    {
        Run::result('failed', Run::nameOf($test), $e->getMessage());
    }

    public function addWarning(Test $test, Warning $e, float $time): void
    {
        Run::warned(Run::nameOf($test), $e->getMessage());
    }

    public function addRiskyTest(Test $test, \Throwable $t, float $time): void
    {
        Run::warned(Run::nameOf($test), $t->getMessage());
    }

    public function addSkippedTest(Test $test, \Throwable $t, float $time): void
    {
        Run::result('skipped', Run::nameOf($test));
    }

    public function endTest(Test $test, float $time): void
    {
        Run::ended();
    }

    public function printResult(TestResult $result): void
    {
        if ($this->root !== null) {
            Run::finished();
        }
        if ($this->root !== null && $result->wasSuccessfulAndNoTestIsRiskyOrSkippedOrIncomplete()) {
            Run::leave(true);
        }
    }

    public function write(string $buffer): void
    {
        echo $buffer;
    }
}
