"""Draw one figure, in each format."""

from selrate.pipeline.order import ordered
from selrate.pipeline.tables import input_tables
from selrate.render.figures import draw_figure
from selrate.render.style import save, styled
from selrate.specs.style import Style

with ordered() as job, styled(style := Style.parse(job.spec["style"])):
    figure = draw_figure(job.spec["exhibit"], input_tables(job), job.spec["labels"], style)
    save(figure, *job.outputs.values())
