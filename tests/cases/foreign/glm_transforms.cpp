// GLM, as installed, turns a point by matrices and quaternions and projects it through a camera.
// at: 0.7 -0.4 1.3
// value: 3.7590637153070676
// gradient: 0.359180572591 0.655854357876 1.44636079435
#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

double probe(const double* x) {
  const glm::dvec3 point(x[0], x[1], x[2]);
  glm::dmat4 model = glm::translate(glm::dmat4(1), point * 0.5);
  model = glm::scale(glm::rotate(model, x[0], glm::dvec3(1, x[1], 2)), glm::dvec3(x[2], 1, 2));
  const glm::dmat4 view = glm::lookAt(glm::dvec3(3, 4 * x[2], 5), point, glm::dvec3(0, 1, 0));
  const glm::dmat4 lens = glm::perspective(x[0], 1.5, 0.1, 50.0);
  const glm::dquat turn = glm::slerp(glm::angleAxis(x[2], glm::normalize(point)), glm::dquat(point), 0.3);
  const glm::dvec3 pixel = glm::project(turn * point, view * model, lens, glm::dvec4(0, 0, 4, 3));
  const glm::dvec4 back = glm::inverse(model) * glm::mat4_cast(turn) * glm::dvec4(pixel, 1);
  return glm::length(back) + glm::determinant(model) + glm::eulerAngles(turn).y;
}
