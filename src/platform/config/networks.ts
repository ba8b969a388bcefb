interface NetworkDefaults {
  SOROBAN_RPC_URL?: string;
  NETWORK_PASSPHRASE: string;
  USDC_CONTRACT_ID?: string;
}

export const networkDefaults: Record<string, NetworkDefaults> = {
  testnet: {
    SOROBAN_RPC_URL: "https://soroban-testnet.stellar.org",
    NETWORK_PASSPHRASE: "Test SDF Network ; September 2015",
    USDC_CONTRACT_ID: "CBIELTK6YBZJU5UP2WWQEUCYKLPU6AUNZ2BQ4WWFEIE3USCIHMXQDAMA",
  },
  mainnet: {
    NETWORK_PASSPHRASE: "Public Global Stellar Network ; September 2015",
    USDC_CONTRACT_ID: "CCW67TSZV3SSS2HXMBQ5JFGCKJNXKZM7UQUWUZPUTHXSTZLEO7SJMI75",
  },
  local: {
    SOROBAN_RPC_URL: "http://localhost:8000/rpc",
    NETWORK_PASSPHRASE: "Standalone Network ; February 2017",
  },
};

export function networkOf(passphrase: string | undefined): string | undefined {
  return Object.keys(networkDefaults).find(
    (name) => networkDefaults[name]?.NETWORK_PASSPHRASE === passphrase,
  );
}
