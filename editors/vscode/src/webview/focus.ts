// Drawing the page again replaces every control, so the focus is carried over by name.

export class Focus {
  private last: { name: string; index: number } | undefined;

  constructor(private readonly content: HTMLElement) {}

  /** Call this before the controls are disabled or replaced. */
  save(): void {
    const active = document.activeElement;
    if (!active || !this.content.contains(active)) return;
    const name = nameOf(active);
    this.last = { name, index: this.named(name).indexOf(active as HTMLElement) };
  }

  restore(): void {
    // The user may have gone back to the editor meanwhile.
    if (this.last && document.hasFocus())
      this.named(this.last.name)[this.last.index]?.focus({ preventScroll: true });
    this.last = undefined;
  }

  private named(name: string): HTMLElement[] {
    const controls = this.content.querySelectorAll<HTMLElement>(
      "button, input, summary, [tabindex]",
    );
    return [...controls].filter((control) => nameOf(control) === name);
  }
}

function nameOf(control: Element): string {
  const place = control.closest("section")?.className;
  return [place, control.tagName, control.ariaLabel ?? control.textContent].join();
}
