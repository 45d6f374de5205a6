import { hasCode, mutate, unreachable } from "../../core/api.js";
import { sleep } from "../../core/pace.js";

/** In base64 the largest piece is a third of what the server takes in one request. */
const largestPieceBytes = 2 * 1024 ** 2;
const smallestPieceBytes = 64 * 1024;
const retryMilliseconds = 1000;
const overBudgetMilliseconds = 5000;

/**
 * Sends a file to sourcemod-mcp, which keeps it until `until` is aborted or the tab is closed.
 * @param {string} server
 * @param {File} file
 * @param {AbortSignal} until
 * @param {(sent: number) => void} report
 * @returns {Promise<string>} the id of the upload
 */
export async function sendFile(server, file, until, report) {
  const { upload } = await mutate("packages.begin_upload", { server, fileName: file.name, size: file.size });
  // A beacon is sent even as the tab closes. If it is lost, the upload expires.
  const discard = () =>
    navigator.sendBeacon(
      "/api/trpc/packages.discard_upload",
      new Blob([JSON.stringify({ server, upload })], { type: "application/json" }),
    );
  if (until.aborted) discard();
  until.addEventListener("abort", discard);
  addEventListener("pagehide", discard, { signal: until });

  for (let offset = 0, pieceBytes = largestPieceBytes; offset < file.size; report(offset)) {
    until.throwIfAborted();
    const data = await base64(file.slice(offset, offset + pieceBytes));
    try {
      ({ received: offset } = await mutate("packages.upload_piece", { server, upload, offset, data }));
    } catch (error) {
      // A slow line, or a proxy's limit, may still let a smaller piece through.
      if (hasCode(error, unreachable) && pieceBytes > smallestPieceBytes) pieceBytes /= 2;
      else if (!hasCode(error, "TOO_MANY_REQUESTS")) throw error;
      await sleep(hasCode(error, unreachable) ? retryMilliseconds : overBudgetMilliseconds);
    }
  }
  return upload;
}

/**
 * @param {Blob} piece
 * @returns {Promise<string>}
 */
function base64(piece) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*?base64,/, ""));
    reader.onerror = () =>
      reject(new Error("The browser cannot read the file. It may be a folder, or have been changed or moved."));
    reader.readAsDataURL(piece);
  });
}
