<?php

declare(strict_types=1);

namespace Touchstone;

use PHPUnit\Event\Code\TestMethod;
use PHPUnit\Event\Event;
use PHPUnit\Event\Test;
use PHPUnit\Event\TestRunner;
use PHPUnit\Framework\TestSuite;
use PHPUnit\TextUI\Configuration\Registry;

/** Hears PHPUnit 10 and later. */
final class Tracer implements \PHPUnit\Event\Tracer\Tracer
{
    /** What can fail a run without failing its test, and the setting that makes it do so. */
    private const FAILS_ON = [
        Test\ConsideredRisky::class => 'failOnRisky',
        Test\WarningTriggered::class => 'failOnWarning',
        Test\PhpWarningTriggered::class => 'failOnWarning',
        Test\NoticeTriggered::class => 'failOnNotice',
        Test\PhpNoticeTriggered::class => 'failOnNotice',
        Test\DeprecationTriggered::class => 'failOnDeprecation',
        Test\PhpDeprecationTriggered::class => 'failOnDeprecation',
    ];

    public function trace(Event $event): void
    {
        match ($event::class) {
            TestRunner\ExecutionStarted::class => Run::loaded(self::suite()),
            Test\PreparationStarted::class => Run::started(self::name($event)),
            Test\Failed::class, Test\Errored::class => Run::result('failed', self::name($event), $event->throwable()->message()),
            Test\Skipped::class => Run::result('skipped', self::name($event)),
            Test\Finished::class => Run::ended(),
            Test\PhpunitErrorTriggered::class => Run::broken($event->message()),
            TestRunner\ExecutionFinished::class => Run::finished(),
            \PHPUnit\Event\Application\Finished::class => Run::leave($event->shellExitCode() === 0),
            default => self::warnIfFatal($event),
        };
    }

    private static function warnIfFatal(Event $event): void
    {
        $setting = self::FAILS_ON[$event::class] ?? null;
        // The earliest versions lack some of the settings.
        if ($setting !== null && method_exists(Registry::get(), $setting) && Registry::get()->$setting()) {
            Run::warned(self::name($event), $event->message());
        }
    }

    /** Events describe the suite and do not carry it, but the runner that sends this one holds it. */
    private static function suite(): TestSuite
    {
        $arguments = array_merge(...array_column(debug_backtrace(), 'args'));
        return current(array_filter($arguments, fn (mixed $argument): bool => $argument instanceof TestSuite));
    }

    private static function name(Event $event): string
    {
        $test = $event->test();
        if (!$test instanceof TestMethod) {
            return $test->id();
        }
        $data = $test->testData();
        return Run::name($test->className(), $test->methodName(), $data->hasDataFromDataProvider() ? $data->dataFromDataProvider()->dataSetName() : null);
    }
}
