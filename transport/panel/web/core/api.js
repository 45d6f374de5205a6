/** @import { ErrorShape, Input, Output, PathOf } from "#router" */
import { limited } from "./pace.js";
import { topic } from "./topic.js";
import { inPersonsWords } from "./wording.js";

const base = "/api/trpc/";

/** The code of a call that got no tRPC answer at all. */
export const unreachable = "UNREACHABLE";

/** The code of a query whose page was left. There is no one to tell. */
export const abandoned = "ABANDONED";

/** Published when a call shows that the process is gone, or that the session may have ended. */
export const doubts = /** @type {import("./topic.js").Topic<void>} */ (topic());

export class ApiError extends Error {
  /**
   * @param {string} message for a person
   * @param {string} code
   * @param {string} [original] as the procedure worded it, for agents
   */
  constructor(message, code, original = message) {
    super(message);
    this.code = code;
    this.original = original;
  }
}

/**
 * A browser opens six connections to a host, and a frozen game holds each call for many seconds.
 * This keeps some free for the stream, the pulse and what the user does.
 */
const inLane = limited(3);

/** Ends the queries of the page that is shown. */
let page = new AbortController().signal;

/** @param {AbortSignal} signal */
export function endQueriesWith(signal) {
  page = signal;
}

/** For a query that must finish though its page is left. */
export const lasting = new AbortController().signal;

/**
 * @template {PathOf<"query">} P
 * @param {P} path
 * @param {Input<P>} input
 * @param {AbortSignal} [until] without it, the query is aborted when the page is left
 * @returns {Promise<Output<P>>}
 */
export function query(path, input, until) {
  return /** @type {Promise<Output<P>>} */ (call("query", path, input, until).then(reworded));
}

/**
 * A mutation is never aborted, since that would hide its outcome.
 * @template {PathOf<"mutation">} P
 * @param {P} path
 * @param {Input<P>} input
 * @returns {Promise<Output<P>>}
 */
export function mutate(path, input) {
  return /** @type {Promise<Output<P>>} */ (call("mutation", path, input).then(reworded));
}

/**
 * Calls a procedure that is known only at run time, and returns its result as an agent gets it.
 * @param {"query" | "mutation"} kind
 * @param {string} path
 * @param {unknown} input
 * @param {AbortSignal} [until]
 * @returns {Promise<unknown>}
 */
export async function call(kind, path, input, until) {
  const signal = kind === "query" ? (until ?? page) : lasting;
  const send = () =>
    kind === "query"
      ? fetch(addressOf(path, input), { signal })
      : fetch(base + path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(input) });
  const request = signal === page ? inLane(send) : send();
  /** @type {{ result?: { data: unknown }, error?: ErrorShape } | undefined} */
  const answer = await request.then((response) => response.json()).catch(() => undefined);
  if (answer?.result) return answer.result.data;
  if (signal.aborted) throw new ApiError("The page was left.", abandoned);

  const silence = kind === "query" ? "sourcemod-mcp does not answer." : "sourcemod-mcp did not answer. The outcome is unknown.";
  const error = answer?.error ? errorOf(answer.error, path) : new ApiError(silence, unreachable);
  if (error.code === unreachable || error.code === "UNAUTHORIZED") doubts.publish();
  throw error;
}

/**
 * Rewords the fields in which a result explains itself.
 * @param {unknown} result
 */
function reworded(result) {
  const fields = /** @type {Record<string, unknown> | null} */ (result);
  for (const key of ["error", "reason", "note", "warning"]) {
    if (typeof fields?.[key] === "string") fields[key] = inPersonsWords(fields[key]);
  }
  return result;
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
  source.addEventListener("serialized-error", (event) => end(errorOf(JSON.parse(event.data), path)));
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

/**
 * @param {ErrorShape} shape
 * @param {string} path
 */
function errorOf({ message, data }, path) {
  return new ApiError(inPersonsWords(message, path), data.code, message);
}

/**
 * Why a result says that it did not happen, if it does. A question of the confirmation gate is no failure.
 * @param {unknown} result
 */
export function failureOf(result) {
  const { ok, requiresConfirmation, error, reason } = /** @type {Record<string, unknown>} */ (result ?? {});
  if (ok !== false || requiresConfirmation) return undefined;
  return inPersonsWords(String(error || reason || "The server did not do it."));
}

/**
 * Throws a result's own failure, such as a refused load, so that it is shown like any other.
 * @template Result
 * @param {Result} result
 */
export function succeeded(result) {
  const failure = failureOf(result);
  if (failure) throw new Error(failure);
  return result;
}

/**
 * @param {unknown} error
 * @param {string} code
 */
export function hasCode(error, code) {
  return error instanceof ApiError && error.code === code;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
