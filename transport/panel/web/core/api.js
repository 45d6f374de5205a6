/** @import { ErrorShape, Input, Output, PathOf } from "#router" */
import { topic } from "./topic.js";

const base = "/api/trpc/";

/** The code of a call that got no tRPC answer at all. */
export const unreachable = "UNREACHABLE";

/** Published when a call shows that the process is gone, or that the session may have ended. */
export const doubts = /** @type {import("./topic.js").Topic<void>} */ (topic());

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {string} code
   */
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/**
 * @template {PathOf<"query">} P
 * @param {P} path
 * @param {Input<P>} input
 * @returns {Promise<Output<P>>}
 */
export function query(path, input) {
  return /** @type {Promise<Output<P>>} */ (call("query", path, input));
}

/**
 * @template {PathOf<"mutation">} P
 * @param {P} path
 * @param {Input<P>} input
 * @returns {Promise<Output<P>>}
 */
export function mutate(path, input) {
  return /** @type {Promise<Output<P>>} */ (call("mutation", path, input));
}

/**
 * Calls a procedure that is known only at run time.
 * @param {"query" | "mutation"} kind
 * @param {string} path
 * @param {unknown} input
 * @returns {Promise<unknown>}
 */
export async function call(kind, path, input) {
  const request =
    kind === "query"
      ? fetch(addressOf(path, input))
      : fetch(base + path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(input) });
  /** @type {{ result?: { data: unknown }, error?: ErrorShape } | undefined} */
  const answer = await request.then((response) => response.json()).catch(() => undefined);
  if (answer?.result) return answer.result.data;

  const silence = kind === "query" ? "sourcemod-mcp does not answer." : "sourcemod-mcp did not answer. The outcome is unknown.";
  const error = answer?.error ? errorOf(answer.error) : new ApiError(silence, unreachable);
  if (error.code === unreachable || error.code === "UNAUTHORIZED") doubts.publish();
  throw error;
}

/**
 * Opens a subscription, and returns the function that closes it. It calls ended once at most, and does not reopen.
 * @param {string} path
 * @param {unknown} input
 * @param {{ opened?: () => void, data: (update: unknown) => void, ended: (error?: ApiError) => void }} on
 */
export function subscribe(path, input, on) {
  const source = new EventSource(addressOf(path, input));
  /** @param {ApiError} [error] */
  const end = (error) => {
    source.close();
    on.ended(error);
  };
  source.addEventListener("connected", () => on.opened?.());
  source.addEventListener("message", (event) => on.data(JSON.parse(event.data)));
  source.addEventListener("return", () => end());
  source.addEventListener("serialized-error", (event) => end(errorOf(JSON.parse(event.data))));
  source.addEventListener("error", () => end(new ApiError("The connection was lost.", unreachable)));
  return () => source.close();
}

/**
 * @param {string} path
 * @param {unknown} input
 */
function addressOf(path, input) {
  return `${base}${path}?input=${encodeURIComponent(JSON.stringify(input))}`;
}

/** @param {ErrorShape} shape */
function errorOf(shape) {
  return new ApiError(shape.message, shape.data.code);
}

/**
 * Throws a result's own failure, such as a refused load, so that it is shown like any other.
 * @template {{ ok: boolean, error?: string }} Result
 * @param {Result} result
 */
export function succeeded(result) {
  if (!result.ok) throw new Error(result.error ?? "The server did not do it.");
  return result;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
