import { hash, randomBytes } from "node:crypto";

const API_KEY = /^tg_[0-9a-f]{12}_[0-9a-f]{64}$/;
const RUN_TOKEN = /^tgr_[0-9a-f]{16}_[0-9a-f]{64}$/;

/** The id is in the token so that a leaked one can be revoked; the prefix is for secret scanners. */
export function newToken(): { id: string; token: string } {
  const id = randomBytes(6).toString("hex");
  return { id, token: `tg_${id}_${randomBytes(32).toString("hex")}` };
}

export function newRunToken(): { id: string; token: string } {
  const id = randomBytes(8).toString("hex");
  return { id, token: `tgr_${id}_${randomBytes(32).toString("hex")}` };
}

export function isRunToken(text: string): boolean {
  return RUN_TOKEN.test(text);
}

export function runIdOf(idOrToken: string): string {
  return isRunToken(idOrToken) ? idOrToken.slice(4, 20) : idOrToken;
}

export function isApiKey(text: string): boolean {
  return API_KEY.test(text);
}

export function keyIdOf(idOrToken: string): string {
  return isApiKey(idOrToken) ? idOrToken.slice(3, 15) : idOrToken;
}

/** 256 random bits need neither salt nor stretching. */
export function hashToken(token: string): string {
  return hash("sha256", token);
}
