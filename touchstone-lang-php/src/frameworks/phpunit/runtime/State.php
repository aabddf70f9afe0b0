<?php

declare(strict_types=1);

namespace Touchstone;

/** A digest of what tests leave behind for later ones: the project's static properties and variables, and the globals. */
final class State
{
    /** @var array<string, \ReflectionClass|\ReflectionFunction|false> The project's own, and false for the others. */
    private static array $declared = [];

    /** Done before a fork too, so that each child has only its own classes left to look at. */
    public static function survey(string $root): void
    {
        $ifOwn = function (\ReflectionClass|\ReflectionFunction $code) use ($root): \ReflectionClass|\ReflectionFunction|false {
            $file = (string) $code->getFileName();
            return str_starts_with($file, $root) && !preg_match('#/(vendor|\.git)/#', substr($file, strlen($root))) ? $code : false;
        };
        foreach (array_diff_key(array_flip(get_declared_classes()), self::$declared) as $name => $_) {
            self::$declared[$name] = $ifOwn(new \ReflectionClass($name));
        }
        foreach (get_defined_functions()['user'] as $name) {
            self::$declared["$name()"] ??= $ifOwn(new \ReflectionFunction($name));
        }
    }

    public static function digest(string $root): ?int
    {
        $state = [getenv(), getcwd(), ini_get_all(null, false), setlocale(LC_ALL, '0'), date_default_timezone_get()];
        unset($state[2]['memory_limit']);
        $state[] = array_filter($GLOBALS, fn (int|string $name): bool => !str_starts_with((string) $name, '__'), ARRAY_FILTER_USE_KEY);
        try {
            self::survey($root);
            foreach (array_filter(self::$declared) as $name => $code) {
                if ($code instanceof \ReflectionFunction) {
                    $state[] = $code->getStaticVariables();
                    continue;
                }
                $isOwn = fn (\ReflectionProperty|\ReflectionMethod $member): bool => $member->class === $name;
                $properties = array_filter($code->getProperties(\ReflectionProperty::IS_STATIC), $isOwn);
                $state[] = array_intersect_key($code->getStaticProperties(), array_column($properties, null, 'name'));
                foreach (array_filter($code->getMethods(), $isOwn) as $method) {
                    $state[] = $method->getStaticVariables();
                }
            }
            return crc32(print_r(array_values(array_filter($state)), true));
        } catch (\Throwable) {
            // The project's objects can throw anything, and that must not pass for a test's failure.
            return null;
        }
    }
}
