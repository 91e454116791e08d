from relrl_logic.worlds import PDDLWorld


def written(folder, domain, problem):
    paths = folder / "domain.pddl", folder / "problem.pddl"
    for path, text in zip(paths, (domain, problem), strict=True):
        path.write_text(text, encoding="utf-8")
    return paths


def world_of(folder, domain, problem):
    """From the sections of a domain, and those of a problem."""
    texts = f"(define (domain d) {domain})", f"(define (problem p) (:domain d) {problem})"
    return PDDLWorld(*written(folder, *texts))


def atoms(text):
    return {tuple(atom.split()) for atom in text.split(",") if atom.strip()}
