import { createSocket } from "node:dgram";
import { Resolver } from "node:dns/promises";
import { once } from "node:events";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { isPublicAddress, refusalOf } from "../../src/delivery/channels/webhook/address-guard.ts";
import {
  createGuardedLookup,
  PrivateAnswerError,
  resolveByDns,
} from "../../src/delivery/channels/webhook/resolver.ts";

const words = (text) => text.trim().split(/\s+/);

describe("a URL's host", () => {
  test.each(
    words(`
      localhost localhost. LocalHost.. app.localhost printer.LOCAL nas.home.arpa. db.corp.internal
      127.0.0.1 127.0.0.1. 127.1 0x7f.1 0177.0.0.1 2130706433 ①②⑦.0.0.1 0 0.1.2.3
      10.0.0.1 172.31.255.255 192.168.1.1 169.254.169.254 168.63.129.16 100.64.0.1
      192.0.0.192 192.0.2.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
      [::] [::1] [fe80::1] [febf::1] [fec0::1] [fd00:ec2::254] [ff02::1] [2001:db8::1] [2001::1]
      [::ffff:7f00:1] [::ffff:10.0.0.1] [::7f00:1] [::ffff:0:7f00:1]
      [64:ff9b::7f00:1] [64:ff9b:1::c000:4e09] [2002:7f00:1::]
    `),
  )("%s is refused", (host) => {
    expect(refusalOf(new URL(`https://${host}:8443/hook`))).toMatch(/not a public/);
  });

  test.each(
    words(`
      example.com example.com. localhost.example.com notlocalhost.dev internal.example.com
      192.0.78.9 172.32.0.1 100.128.0.1 [2606:4700::1111]
      [::ffff:192.0.78.9] [64:ff9b::c000:4e09] [2002:c000:4e09::]
    `),
  )("%s is accepted", (host) => {
    expect(refusalOf(new URL(`https://${host}/hook`))).toBeUndefined();
  });

  test.each(["", "example.com", "1.2.3.4.5", "fe80::1%eth0"])("%j is no public address", (text) => {
    expect(isPublicAddress(text)).toBe(false);
  });
});

describe("a name's answers", () => {
  const lookupWith = (resolve) => {
    const lookup = promisify(createGuardedLookup(resolve, false));
    return () => lookup("hooks.test", { all: true });
  };

  test("are handed on when all are public", async () => {
    expect(await lookupWith(async () => ["192.0.78.9", "2606:4700::1111"])()).toEqual([
      { address: "192.0.78.9", family: 4 },
      { address: "2606:4700::1111", family: 6 },
    ]);
  });

  test("are refused when a single one is private", async () => {
    await expect(lookupWith(async () => ["192.0.78.9", "::1"])()).rejects.toThrow(
      PrivateAnswerError,
    );
  });

  test("are checked again at the next connection", async () => {
    const lookup = lookupWith(
      vi.fn().mockResolvedValueOnce(["192.0.78.9"]).mockResolvedValue(["127.0.0.1"]),
    );
    await lookup();
    await expect(lookup()).rejects.toThrow(PrivateAnswerError);
  });
});

describe("asking DNS", () => {
  const A = 1;

  /** Answers with loopback addresses, but never for "stalled" names or for IPv6 of "v4only". */
  async function startNameServer() {
    const server = createSocket("udp4").on("message", (query, peer) => {
      const question = query.subarray(12, query.indexOf(0, 12) + 5);
      const type = question.readUInt16BE(question.length - 4);
      if (question.includes("stalled") || (question.includes("v4only") && type !== A)) return;
      const header = Buffer.from([query[0], query[1], 0x81, 0x80, 0, 1, 0, 1, 0, 0, 0, 0]);
      const address = type === A ? [127, 0, 0, 1] : [...Array(15).fill(0), 1];
      const record = Buffer.from([
        0xc0,
        12,
        0,
        type,
        0,
        1,
        0,
        0,
        0,
        0,
        0,
        address.length,
        ...address,
      ]);
      server.send([header, question, record], peer.port, peer.address);
    });
    await once(server.bind(0, "127.0.0.1"), "listening");
    const dns = new Resolver({ timeout: 60_000 });
    dns.setServers([`127.0.0.1:${server.address().port}`]);
    onTestFinished(() => {
      dns.cancel();
      server.close();
    });
    return dns;
  }

  test("gives both families while twenty other names stall", async () => {
    const dns = await startNameServer();
    const stalled = Array.from({ length: 20 }, (_, n) => resolveByDns(dns, `stalled${n}.test`));
    expect(await Promise.race([...stalled, resolveByDns(dns, "hooks.test")])).toEqual([
      "127.0.0.1",
      "::1",
    ]);
  });

  test("does without a family that gets no answer", async () => {
    expect(await resolveByDns(await startNameServer(), "v4only.test")).toEqual(["127.0.0.1"]);
  });
});
