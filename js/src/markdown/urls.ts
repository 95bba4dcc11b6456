/** Parses an absolute http, https or mailto URL. A relative URL would resolve to the Jupyter server. */
export function parseSafeUrl(href: string): URL | undefined {
  return /^(https?:\/\/|mailto:)/i.test(href) && URL.canParse(href) ? new URL(href) : undefined;
}

/** Parses an absolute http or https URL. */
export function parseHttpUrl(href: string): URL | undefined {
  return /^http/i.test(href) ? parseSafeUrl(href) : undefined;
}
