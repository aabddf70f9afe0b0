<?php

// Stands in for the project's bootstrap file: it joins PHPUnit's run, and then loads the real one.

if (getenv('TOUCHSTONE_SETTING')) {
    require_once __DIR__ . '/Run.php';
    Touchstone\Run::join();
}

if (getenv('TOUCHSTONE_BOOTSTRAP')) {
    require_once getenv('TOUCHSTONE_BOOTSTRAP');
}

if (class_exists(Touchstone\Server::class, false)) {
    Touchstone\Run::watchLoading();
}
