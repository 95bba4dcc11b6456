/** The token count keys of a usage record, and their labels. */
export const USAGE_FIELDS = [
  ["input_tokens", "Input"],
  ["cached_tokens", "Cached"],
  ["output_tokens", "Output"],
  ["thinking_tokens", "Thinking"],
] as const;
