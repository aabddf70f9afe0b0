<?php

declare(strict_types=1);

namespace Touchstone;

/** A digest of what tests leave behind for later ones: the project's static properties and variables, and the globals. */
final class State
{
    public static function digest(string $root): ?int
    {
        $isOwn = fn (string|false $file): bool => $file && str_starts_with($file, $root) && !preg_match('#/(vendor|\.git)/#', substr($file, strlen($root)));
        $state = [getenv(), getcwd(), ini_get_all(null, false), setlocale(LC_ALL, '0'), date_default_timezone_get()];
        $state[] = array_filter($GLOBALS, fn (int|string $name): bool => !str_starts_with((string) $name, '__'), ARRAY_FILTER_USE_KEY);
        try {
            $functions = array_map(fn (string $name): \ReflectionFunction => new \ReflectionFunction($name), get_defined_functions()['user']);
            foreach (get_declared_classes() as $name) {
                $class = new \ReflectionClass($name);
                if ($isOwn($class->getFileName())) {
                    $properties = array_filter($class->getProperties(\ReflectionProperty::IS_STATIC), fn (\ReflectionProperty $property): bool => $property->class === $name);
                    $state[] = array_intersect_key($class->getStaticProperties(), array_column($properties, null, 'name'));
                    array_push($functions, ...$class->getMethods());
                }
            }
            foreach ($functions as $function) {
                $state[] = $isOwn($function->getFileName()) ? $function->getStaticVariables() : [];
            }
            return crc32(print_r(array_values(array_filter($state)), true));
        } catch (\Throwable) {
            // The project's objects can throw anything, and that must not pass for a test's failure.
            return null;
        }
    }
}
