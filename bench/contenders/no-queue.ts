import { signedPost } from "./signed-post.ts";
import { sendAll, webhooksFor } from "./webhooks.ts";

// No queue and no record: the most that any queue could reach with this POST.
const [concurrency, count, endpoints, ...urls] = process.argv.slice(2);

process.on("message", () => undefined);
await sendAll(webhooksFor(urls, Number(count), Number(endpoints)), signedPost, Number(concurrency));
