import { signedPost } from "./signed-post.ts";
import { sendAll, webhooksFor } from "./webhooks.ts";

// No queue and no record: the most that any queue could reach with this POST.
const [url = "", count, endpoints] = process.argv.slice(2);

process.on("message", () => undefined);
await sendAll(webhooksFor(url, Number(count), Number(endpoints)), signedPost);
