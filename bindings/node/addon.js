"use strict";

const fs = require("node:fs");
const path = require("node:path");

/** A call that gave no answer. A gate that fails is an answer, and is not thrown. */
class TouchstoneError extends Error {
  /** @param {{message: string, remedy: string, exitCode: number}} details */
  constructor({ message, remedy, exitCode }) {
    super(message);
    this.name = "TouchstoneError";
    this.remedy = remedy;
    this.exitCode = exitCode;
  }
}

/** Where `cargo build --release` puts the addon and the command. */
const buildFolder = path.resolve(__dirname, "../..", process.env.CARGO_TARGET_DIR ?? "target", "release");

/** @typedef {{call(name: string, request: unknown): Promise<string>}} Addon */
/** @type {Addon | undefined} */
let addon;

/** @returns {Addon} */
function load() {
  const file = path.join(buildFolder, `libtouchstone_node.${process.platform === "darwin" ? "dylib" : "so"}`);
  if (!fs.existsSync(file)) {
    const remedy = "Run `cargo build --release` in Touchstone's checkout.";
    throw new TouchstoneError({ message: "Touchstone's addon is not built", remedy, exitCode: 2 });
  }
  const loaded = { exports: /** @type {Addon} */ ({}) };
  process.dlopen(loaded, file);
  return loaded.exports;
}

/**
 * @param {string} name
 * @param {unknown} request
 * @returns {Promise<any>}
 */
async function call(name, request) {
  addon ??= load();
  const reply = JSON.parse(await addon.call(name, request));
  if (reply.error) throw new TouchstoneError(reply.error);
  return reply.result;
}

module.exports = { TouchstoneError, buildFolder, call };
