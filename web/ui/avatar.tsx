import { useState } from "react";

interface AvatarProps {
  name: string;
  /** What the colour comes from, if not the name. */
  seed?: string;
  url?: string | null;
  size?: number;
}

/** A picture, or without one that loads, the name's first letter. */
export function Avatar({ name, seed = name, url, size = 36 }: AvatarProps) {
  const [brokenUrl, setBrokenUrl] = useState<string>();
  const hue = Array.from(seed).reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 7);
  const style = { width: size, height: size, fontSize: size * 0.42, "--hue": hue };
  if (url && url !== brokenUrl) {
    return (
      <img className="avatar" style={style} src={url} alt="" onError={() => setBrokenUrl(url)} />
    );
  }
  const initial = /[\p{L}\p{N}]/u.exec(name)?.[0];
  return <span className="avatar" style={style} aria-hidden data-initial={initial} />;
}

export function WalletAvatar({ address, size }: { address: string; size?: number }) {
  return <Avatar name={address.slice(-1)} seed={address} size={size} />;
}
