// Keeps an answer with its question when the instructor rewords the question or its choices.

const isChoice = (text) => /^[0-9a-f]{8}$/.test(text);

/** What she chose, among today's choices. One that was reworded in its place is still hers. */
export function stillGiven({ given, choices = [] }, values) {
  if (!Array.isArray(given)) return [];
  if (values?.length !== choices.length) return given;
  const inPlace = (value) => values[choices.indexOf(value)];
  return given.map((value) => (values.includes(value) || choices.includes(inPlace(value)) ? value : inPlace(value)));
}

/** An unnamed question is known by its text, so a reworded one looks new and its answer left over. */
export function followRewording(saved, questions) {
  const ids = questions.map(({ form }) => form.id);
  for (const id of saved.ids().filter((each) => each.startsWith("question-") && !ids.includes(each))) {
    const { movedTo, ...entry } = saved.get(id);
    if (movedTo || !entry.given?.length) continue;
    const fitting = questions.filter(({ form, answer: { values } }) => {
      const given = stillGiven(entry, values);
      const fits = values ? given.every((value) => values.includes(value)) : !given.some(isChoice);
      return fits && !entry.beside?.includes(form.id) && !saved.get(form.id).given;
    });
    const inPlace = fitting.find(({ form }) => ids.indexOf(form.id) === entry.beside?.indexOf(id));
    const heir = inPlace ?? (fitting.length === 1 && fitting[0]);
    if (!heir) continue;
    saved.bringIn(heir.form.id, entry);
    saved.update(id, { movedTo: heir.form.id });
  }
}
