"""Build a mixture by hand, and go from Bayes' rule to sampling. No data is needed."""

from gmm_ui.panels import controls
from gmm_ui.panels.builder import weather
from gmm_ui.shell import navigation
from gmm_ui.views.build import sections

navigation.enter()

LESSONS = {
    "weather": "Bayes' rule",
    "mixture": "Build a mixture",
    "posterior": "Posterior",
    "predictive": "Predictive",
    "sample": "Sample",
}

bar = controls.row()
with bar:
    lesson = controls.segments(
        "Lesson", "build.tab", LESSONS, "mixture", label_visibility="collapsed"
    )

if lesson == "weather":
    weather("build.days")
else:
    sections.canvas(lesson, bar)

navigation.next_step("build")
