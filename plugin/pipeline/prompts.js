import { readFileSync } from "node:fs";

/**
 * In a prompt, `{{name}}` is a value, quoted as data in a fence that it cannot close; `{{!name}}` is one of the
 * program's own, as it stands; and `{{>name}}` is another prompt. `{{>lens}}` is that of the value `lens`.
 * @param {string} name
 * @param {Record<string, string>} values
 * @returns {string}
 */
export function prompt(name, values) {
  const template = readFileSync(new URL(`prompts/${name}.md`, import.meta.url), "utf8").trim();
  return template.replace(/\{\{([!>]?)(\w+)\}\}/g, (_, kind, key) => {
    if (kind === ">") return prompt(key === "lens" ? `lenses/${values.lens}` : key, values);
    const value = values[key] ?? "";
    const longest = (value.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
    const fence = "`".repeat(longest + 1);
    return kind === "!" ? value : `${fence}text\n${value.trim()}\n${fence}`;
  });
}
