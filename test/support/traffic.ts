import { subscribe } from "node:diagnostics_channel";

const records = new WeakMap();

// Fastify announces each new instance here, which is early enough to see its first route.
subscribe("fastify.initialization", ({ fastify }) => {
  const record = { routes: [], answers: [] };
  records.set(fastify, record);
  fastify.addHook("onRoute", (route) => void record.routes.push(route));
  fastify.addHook("onSend", (request, reply, payload, done) => {
    record.answers.push({
      method: request.method,
      url: request.routeOptions.url,
      isHidden: request.routeOptions.schema?.hide,
      status: reply.statusCode,
      type: reply.getHeader("content-type")?.split(";")[0],
      payload,
    });
    done();
  });
});

/** Every route of `server` but the HEAD twins of its GETs, each with a `name` like `GET /a/:id`. */
export async function routeTable(server) {
  await server.ready();
  return records.get(server).routes.flatMap((route) =>
    [route.method]
      .flat()
      .filter((method) => method !== "HEAD")
      .map((method) => ({ ...route, method, name: `${method} ${route.url}` })),
  );
}

/** Every answer that `server` has sent. */
export function answersOf(server) {
  return records.get(server).answers;
}
