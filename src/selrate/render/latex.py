from selrate.render.tables.latex import escape, render_latex

__all__ = ["escape", "render_latex"]
