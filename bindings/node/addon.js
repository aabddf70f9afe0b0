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

/** A package brings the plugin, with the command and the addon; in a checkout they are where cargo builds them. */
const packaged = path.join(__dirname, "plugin/native");
const buildFolder = fs.existsSync(packaged)
  ? packaged
  : path.resolve(__dirname, "../..", process.env.CARGO_TARGET_DIR ?? "target", "release");

/**
 * @typedef {object} Progress
 * @property {string} stage
 * @property {number} done
 * @property {number | null} total Absent where the stage's steps cannot be counted.
 */
/** @typedef {{signal?: AbortSignal, onProgress?: (progress: Progress) => void}} CallOptions */
/**
 * @typedef {object} Addon
 * @property {(name: string, request: string, cancel: object, listener?: (json: string) => void) => Promise<string>} call
 * @property {() => object} cancellation
 * @property {(cancel: object) => void} cancel
 */
/** @type {Addon | undefined} */
let loaded;

/** @returns {Addon} */
function load() {
  const file = path.join(buildFolder, `libtouchstone_node.${process.platform === "darwin" ? "dylib" : "so"}`);
  if (!fs.existsSync(file)) {
    const remedy = "Install the package that was built for this system, or run `cargo build --release` in a checkout.";
    throw new TouchstoneError({ message: "Touchstone's addon is missing", remedy, exitCode: 2 });
  }
  const module = { exports: /** @type {Addon} */ ({}) };
  process.dlopen(module, file);
  return module.exports;
}

/**
 * @param {string} name
 * @param {unknown} request
 * @param {CallOptions} [options]
 * @returns {Promise<any>}
 */
async function call(name, request, { signal, onProgress } = {}) {
  signal?.throwIfAborted();
  const addon = (loaded ??= load());
  const cancel = addon.cancellation();
  const abort = () => addon.cancel(cancel);
  /** @type {unknown[]} */
  const thrown = [];
  // Thrown from here, an error would end the host.
  const listener = (/** @type {string} */ json) => {
    try {
      onProgress?.(JSON.parse(json));
    } catch (error) {
      thrown.push(error);
      abort();
    }
  };
  signal?.addEventListener("abort", abort);
  const reply = JSON.parse(await addon.call(name, JSON.stringify(request), cancel, onProgress && listener));
  signal?.removeEventListener("abort", abort);
  signal?.throwIfAborted();
  if (thrown.length > 0) throw thrown[0];
  if (reply.error) throw new TouchstoneError(reply.error);
  return reply.result;
}

module.exports = { TouchstoneError, buildFolder, call };
