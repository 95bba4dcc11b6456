/** Creates a tab list's keydown handler: the arrow keys, Home and End select and focus a tab. */
export function createTabKeyHandler(currentIndex: number, selectTab: (index: number) => void) {
  return (event: KeyboardEvent) => {
    const targetIndex = { ArrowLeft: currentIndex - 1, ArrowRight: currentIndex + 1, Home: 0, End: -1 }[
      event.key
    ];
    if (targetIndex === undefined) return;
    event.preventDefault();
    const tabs = (event.currentTarget as Element).children;
    const index = (targetIndex + tabs.length) % tabs.length;
    selectTab(index);
    (tabs[index] as HTMLElement).focus();
  };
}
