import ipaddr from "ipaddr.js";

const LOCAL_NAME = /(?:^|\.)(?:localhost|local|home\.arpa|internal)\.*$/;
const GLOBAL_UNICAST = ipaddr.parseCIDR("2000::/3");
const NAT64 = ipaddr.parseCIDR("64:ff9b::/96");
/** Azure serves its virtual machines' configuration from an address in public space. */
const AZURE_PLATFORM = "168.63.129.16";

/** Why this URL's host is not public, as far as can be told without DNS. */
export function refusalOf(url: URL): string | undefined {
  // URL has already lowered the case and rewritten forms such as 0x7f.1 as dotted decimals.
  const { hostname } = url;
  if (LOCAL_NAME.test(hostname)) return `${hostname} is a local name, not a public one.`;
  const literal = hostname.replace(/^\[|\]$/g, "");
  if (ipaddr.isValid(literal) && !isPublicAddress(literal)) {
    return `${hostname} is not a public address.`;
  }
  return undefined;
}

export function isPublicAddress(ip: string): boolean {
  if (!ipaddr.isValid(ip)) return false;
  const parsed = ipaddr.parse(ip);
  const address = embeddedIPv4(parsed) ?? parsed;
  if (address.range() !== "unicast") return false;
  // ipaddr.js calls all unassigned IPv6 space unicast too, ::7f00:1 included.
  return address.kind() === "ipv6"
    ? address.match(GLOBAL_UNICAST)
    : address.toString() !== AZURE_PLATFORM;
}

/** The IPv4 address at which a mapped, NAT64 or 6to4 address ends up. */
function embeddedIPv4(address: ipaddr.IPv4 | ipaddr.IPv6): ipaddr.IPv4 | undefined {
  if (address.kind() === "ipv4") return undefined;
  const range = address.range();
  const bytes = address.toByteArray();
  if (range === "ipv4Mapped" || address.match(NAT64)) return new ipaddr.IPv4(bytes.slice(12));
  return range === "6to4" ? new ipaddr.IPv4(bytes.slice(2, 6)) : undefined;
}
