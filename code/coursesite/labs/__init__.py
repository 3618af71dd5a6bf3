"""Labs that students do in the browser or take away as notebooks, and questions on any page.

`syntax` reads a lab, `proof` runs it, and `page` and `notebook` write it out. `web/` has the
scripts, styles and templates. The Python that goes to students is the package `labkit`.
"""

from coursesite.labs.expansion import expand_lab, expand_questions
from coursesite.labs.keys import without_keys

__all__ = ["expand_lab", "expand_questions", "without_keys"]
