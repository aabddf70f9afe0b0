import { readFile } from "node:fs/promises";

/**
 * Fills each `{{name}}` of a prompt with its value, quoted as data in a fence that the value cannot close.
 * @param {string} name
 * @param {Record<string, string>} values
 */
export async function prompt(name, values) {
  const template = await readFile(new URL(`prompts/${name}.md`, import.meta.url), "utf8");
  return template.replace(/\{\{(\w+)\}\}/g, (_, key) => {
    const value = values[key] ?? "";
    const longest = (value.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
    const fence = "`".repeat(longest + 1);
    return `${fence}text\n${value.trim()}\n${fence}`;
  });
}
