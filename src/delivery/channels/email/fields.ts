import { domainToASCII } from "node:url";
import { z } from "zod";

const LONGEST_ADDRESS = 254;
const LONGEST_LOCAL_PART = 64;
/** Letters and digits of any script, as RFC 6531 allows. */
const ATOM = /^[\p{L}\p{M}\p{N}!#$%&'*+/=?^_`{|}~-]+$/u;
const DOMAIN = /^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z][a-z0-9-]{0,61}[a-z0-9]$/;
const INTERNATIONAL_DOMAIN = /(?<=@)[\p{L}\p{M}\p{N}.-]+$/u;

const tooLong = { error: `must have at most ${LONGEST_ADDRESS} characters`, abort: true };

/** One bare address. A name, a list, a comment or a quoted part could send a mail elsewhere. */
export const emailAddress = z
  .string()
  .trim()
  .max(LONGEST_ADDRESS, tooLong)
  .toLowerCase()
  .normalize("NFC")
  .overwrite((address) => address.replace(INTERNATIONAL_DOMAIN, domainToASCII))
  .refine(isAddress, "must be one email address, such as ada@example.com");

function isAddress(address: string): boolean {
  const [local = "", domain = "", ...more] = address.split("@");
  return (
    more.length === 0 &&
    Buffer.byteLength(address) <= LONGEST_ADDRESS &&
    Buffer.byteLength(local) <= LONGEST_LOCAL_PART &&
    local.split(".").every((atom) => ATOM.test(atom)) &&
    DOMAIN.test(domain)
  );
}
