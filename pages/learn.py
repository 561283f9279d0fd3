"""The course: short chapters, each around a live picture."""

from gmm_ui.shell import navigation
from gmm_ui.views.learn import course

navigation.enter()

course.show()
