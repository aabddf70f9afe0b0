<?php

// Notes which statements run, and in which test. Each probe loads this file if it has to, so child processes count.

function _touchstone_(int $site): void
{
    static $log = null, $last = [];
    $test = getenv('TOUCHSTONE_TEST');
    if (($last[$site] ?? null) !== $test) {
        $last[$site] = $test;
        fwrite($log ??= fopen(__DIR__ . '/../probe.log', 'a'), "site $site $test\n");
    }
}
