// The addon, in which every decision is made.

/** @import { PipelineRequests } from "./types/pipeline-requests.js" */
/** @import { PipelineResponses } from "./types/pipeline-responses.js" */
/** @import { Requests } from "../../bindings/node/requests.js" */
/** @import { Responses } from "../../bindings/node/responses.js" */

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { Halt } from "./messages.js";

export const pluginRoot = path.resolve(fileURLToPath(import.meta.url), "../..");
export const pluginVersion = fs.readFileSync(path.join(pluginRoot, "version"), "utf8").trim();

/** @typedef {{call(name: string, request: string): Promise<string>, lock(record: string): object | null}} Addon */
/** @type {Addon | undefined} */
let loaded;

/** The addon lies beside the program that the hooks use. */
function addon() {
  if (loaded) return loaded;
  const locate = 'root=$1; . "$root/scripts/locate.sh"; printf "%s\\n" "$binary" "$advice"';
  const [binary, advice] = execFileSync("sh", ["-c", locate, "sh", pluginRoot], { encoding: "utf8" }).split("\n");
  const file = path.join(path.dirname(binary), `libtouchstone_node.${process.platform === "darwin" ? "dylib" : "so"}`);
  if (!binary || !fs.existsSync(file)) throw new Halt("not_installed", "the addon is missing", advice, 2);
  const module = { exports: /** @type {Addon} */ ({}) };
  process.dlopen(module, file);
  return (loaded = module.exports);
}

/**
 * @template {keyof (Requests & PipelineRequests)} Name
 * @param {Name} name
 * @param {(Requests & PipelineRequests)[Name]} request
 * @returns {Promise<(Responses & PipelineResponses)[Name]>}
 */
export async function call(name, request) {
  const { result, error } = JSON.parse(await addon().call(name, JSON.stringify(request)));
  if (error) throw new Halt("setup", error.message, error.remedy, 2);
  return result;
}

/**
 * The lock holds while the result is kept, and at most as long as this process lives.
 * @param {string} record
 */
export const lock = (record) => addon().lock(record);
