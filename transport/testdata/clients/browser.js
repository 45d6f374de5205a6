// A real @trpc/client that keeps its cookie, as a browser would.
import { createTRPCClient, httpBatchLink, httpSubscriptionLink, splitLink } from "@trpc/client";
import { EventSource } from "eventsource";

/** Returns the client, the statuses of its responses, and a way to cut its open stream. */
export function browser(origin) {
  const url = `${origin}/api/trpc`;
  const statuses = [];
  let cookie = "";
  let cut;

  async function send(target, init) {
    const response = await fetch(target, { ...init, headers: { ...init.headers, cookie } });
    cookie = response.headers.getSetCookie()[0]?.split(";")[0] ?? cookie;
    statuses.push(response.status);
    return response;
  }

  async function stream(target, init) {
    const response = await send(target, init);
    const wire = new TransformStream({ start: (controller) => void (cut = () => controller.terminate()) });
    return new Response(response.body.pipeThrough(wire), response);
  }

  const link = splitLink({
    condition: (operation) => operation.type === "subscription",
    true: httpSubscriptionLink({ url, EventSource, eventSourceOptions: { fetch: stream } }),
    false: httpBatchLink({ url, fetch: send }),
  });
  return { api: createTRPCClient({ links: [link] }), statuses, cutStream: () => cut() };
}
