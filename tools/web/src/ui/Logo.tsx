export function Logo() {
  return (
    <svg class="logo" viewBox="0 0 32 32" aria-hidden>
      <rect width="32" height="32" rx="8" />
      <path d="M11 23V9h6a4.2 4.2 0 0 1 0 8.4h-6m6 0 4.5 5.6" />
    </svg>
  );
}
