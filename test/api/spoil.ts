import fc from "fast-check";
import { urlOf } from "./scene.ts";

/** A value by its JSON text, since some of them no JavaScript value would turn into. */
const BAD_VALUES = [
  ...["", " ", "a\0b", "a\ud800b", "a\r\nb", "' or 1=1 --", "../..", "__proto__", "😀".repeat(40)],
  ...["a".repeat(3000), "9".repeat(30), "0000-00-00", "0000-01-01", "9999-12-31T23:59:59-23:59"],
  ...["\0", "9".repeat(30), "-1", "{}"].map((text) => Buffer.from(text).toString("base64url")),
  ...[null, true, -1, 0, 1.5, 2 ** 31, [], {}, [null], ["a\0b", "a\0b"], { toString: 1 }],
  Array(2000).fill("1"),
]
  .map((value) => JSON.stringify(value))
  .concat("1e999", "9".repeat(30), "[".repeat(5000) + "]".repeat(5000));

const BAD_ENDINGS = ["\0", "\udfff", "é", "9".repeat(30)];
const BAD_ESCAPES = ["%", "%zz", "%ff", "%ed%a0%80"];

const BAD_BODIES = [
  ...[
    "{",
    "null",
    "[]",
    '{"__proto__":{"a":1}}',
    "[".repeat(30_000),
    `"${"a".repeat(70_000)}"`,
  ].map((payload) => ({ payload, type: "application/json" })),
  ...[
    "text/plain",
    "application/x-www-form-urlencoded",
    "multipart/form-data",
    ";;",
    undefined,
  ].map((type) => ({ payload: "a=\0", type })),
];

const BAD_HEADERS = [
  { authorization: "Bearer a.b.c" },
  { authorization: `Bearer ${"a".repeat(8000)}` },
  { origin: "null", accept: ";;", range: "bytes=9-1", "x-forwarded-for": ",," },
];

/** Every place where an operation takes input, as a path such as `["body", "splits", 0, "bps"]`. */
export function placesOf(route, operation) {
  const params = [...route.url.matchAll(/:(\w+)|\*/g)].map(([, name = "*"]) => ["params", name]);
  const query = (operation?.parameters ?? []).filter((parameter) => parameter.in === "query");
  const body = operation?.requestBody?.content["application/json"]?.schema;
  return [...params, ...query.map(({ name }) => ["query", name]), ...within(body, ["body"])];
}

function within(schema, path) {
  const children = [...Object.entries(schema?.properties ?? {}), [0, schema?.items]];
  return children
    .filter(([, child]) => child)
    .flatMap(([key, child]) => [[...path, key], ...within(child, [...path, key])]);
}

/** Each known way to spoil a request, at each place. */
export function everyFlaw(route, places) {
  return [
    ...places.flatMap((place) => [
      ...BAD_VALUES.map((json) => ({ place, json })),
      ...BAD_ENDINGS.map((ending) => ({ place, ending })),
      ...(place[0] === "body" ? [] : BAD_ESCAPES.map((escape) => ({ place, escape }))),
    ]),
    ...BAD_HEADERS.map((headers) => ({ headers })),
    ...(route.method === "GET" ? [] : BAD_BODIES.map((raw) => ({ raw }))),
  ];
}

export function anyFlaw(route, places) {
  const known = fc.constantFrom(...everyFlaw(route, places));
  if (places.length === 0) return known;
  const json = fc.json({ stringUnit: "binary" });
  return fc.oneof(known, fc.record({ place: fc.constantFrom(...places), json }));
}

const HOLE = "__HOLE__";

/** The options of `inject` for `request` with `flaw` in it. */
export function spoil(route, request, { place, json, ending, escape, raw, headers }) {
  const { params = {}, query = {}, body } = request;
  const parts = JSON.parse(JSON.stringify({ params, query, body }));
  const good = place && replace(parts, place, HOLE);
  const bad = json ?? JSON.stringify(`${good ?? ""}${ending ?? ""}`);

  const url = urlOf(route, parts).replace(HOLE, () => escape ?? asUrlText(bad));
  const { payload, type } = raw ?? {
    payload: JSON.stringify(parts.body)?.replace(`"${HOLE}"`, () => bad),
    type: parts.body && "application/json",
  };
  return {
    method: route.method,
    url,
    payload,
    headers: { ...(type && { "content-type": type }), ...headers },
  };
}

/** Makes what is missing on the way, and answers the value that was there. */
function replace(parent, [key, ...rest], value) {
  if (rest.length > 0) return replace((parent[key] ??= rest[0] === 0 ? [] : {}), rest, value);
  const before = parent[key];
  parent[key] = value;
  return before;
}

function asUrlText(json) {
  return encodeURIComponent(json.startsWith('"') ? JSON.parse(json).toWellFormed() : json);
}
