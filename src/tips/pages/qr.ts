import { promisify } from "node:util";
import { crc32, deflate } from "node:zlib";
import QRCode from "qrcode";

const OPTIONS = { errorCorrectionLevel: "M", margin: 2 } as const;

const PNG_SIGNATURE = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");

export function qrSvg(text: string): Promise<string> {
  return QRCode.toString(text, { ...OPTIONS, type: "svg" });
}

/**
 * The library's own renderer filters four bytes a pixel on the event loop, which takes a third of
 * a second at 2048 pixels. This writes one bit a pixel, and compresses off the loop.
 */
export async function qrPng(text: string, width: number): Promise<Buffer> {
  const header = Buffer.alloc(13);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(width, 4);
  // The bit depth. The zeros after it mean greyscale, not interlaced.
  header.writeUInt8(1, 8);
  const pixels = await promisify(deflate)(scanlines(QRCode.create(text, OPTIONS).modules, width));
  return Buffer.concat([
    PNG_SIGNATURE,
    chunk("IHDR", header),
    chunk("IDAT", pixels),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/** Each line is a zero, for "no filter", and then its pixels, with 1 for white. */
function scanlines(modules: QRCode.BitMatrix, width: number): Buffer {
  const { margin } = OPTIONS;
  const moduleAt = Array.from(
    { length: width },
    (_, pixel) => Math.floor((pixel * (modules.size + 2 * margin)) / width) - margin,
  );
  const inside = (index: number): boolean => index >= 0 && index < modules.size;

  function lineOf(row: number): Buffer {
    const line = Buffer.alloc(1 + Math.ceil(width / 8));
    moduleAt.forEach((column, x) => {
      if (inside(row) && inside(column) && modules.get(row, column)) return;
      const byte = 1 + (x >> 3);
      line[byte] = (line[byte] ?? 0) | (0x80 >> (x % 8));
    });
    return line;
  }

  const lines = new Map([...new Set(moduleAt)].map((row) => [row, lineOf(row)]));
  return Buffer.concat(moduleAt.flatMap((row) => lines.get(row) ?? []));
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  const framed = Buffer.alloc(4 + body.length + 4);
  framed.writeUInt32BE(data.length);
  body.copy(framed, 4);
  framed.writeUInt32BE(crc32(body), 4 + body.length);
  return framed;
}
