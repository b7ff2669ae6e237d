// Text that only the holder of one RSA private key can read: AES-256-GCM under a key wrapped by RSA-OAEP.
import {
  createCipheriv,
  createDecipheriv,
  privateDecrypt,
  publicEncrypt,
  randomBytes,
  type KeyObject,
} from "node:crypto";
import { z } from "zod";
import { InputError } from "./errors";

const CIPHER = "aes-256-gcm";
const MIN_KEY_BITS = 2048;

const bytes = z.base64().transform((text) => Buffer.from(text, "base64"));
const envelope = z.object({ format: z.literal(1), key: bytes, iv: bytes, tag: bytes, data: bytes });

const oaep = (key: KeyObject): { key: KeyObject; oaepHash: string } => ({
  key,
  oaepHash: "sha256",
});

export function isSealingKey({ asymmetricKeyType, asymmetricKeyDetails }: KeyObject): boolean {
  return asymmetricKeyType === "rsa" && (asymmetricKeyDetails?.modulusLength ?? 0) >= MIN_KEY_BITS;
}

export function sealText(text: string, publicKey: KeyObject): string {
  const [key, iv] = [randomBytes(32), randomBytes(12)];
  const cipher = createCipheriv(CIPHER, key, iv);
  const data = Buffer.concat([cipher.update(text, "utf8"), cipher.final()]);
  return JSON.stringify({
    format: 1,
    key: publicEncrypt(oaep(publicKey), key).toString("base64"),
    iv: iv.toString("base64"),
    tag: cipher.getAuthTag().toString("base64"),
    data: data.toString("base64"),
  } satisfies z.input<typeof envelope>);
}

export function unsealText(sealed: string, privateKey: KeyObject): string {
  try {
    const { key, iv, tag, data } = envelope.parse(JSON.parse(sealed));
    const decipher = createDecipheriv(CIPHER, privateDecrypt(oaep(privateKey), key), iv, {
      authTagLength: 16,
    }).setAuthTag(tag);
    return Buffer.concat([decipher.update(data), decipher.final()]).toString("utf8");
  } catch {
    throw new InputError(
      "The file cannot be unsealed: it is damaged, was sealed for another key, or is not from scalebed seal.",
    );
  }
}
