/**
 * The books name an asset by a short text: this one for the token in USDC_CONTRACT_ID, which differs
 * from network to network, and its contract id for any other. So no look-alike can take the name.
 */
export const USDC = "USDC";

/** A contract that names no token has only one, which `ChainReads.checkToken` holds to be USDC. */
export function assetOf(token: string | undefined, usdcToken: string): string {
  return token === undefined || token === usdcToken ? USDC : token;
}

export function tokenOf(asset: string, usdcToken: string): string {
  return asset === USDC ? usdcToken : asset;
}
