// While a posted form waits for its answer, the page says so and posts no other.
// A second press would otherwise start a second build or run.

const { classList } = document.body;
const release = () => classList.remove("waiting");
// Only this tells when someone stops the wait. Without it they could never press again.
const { navigation } = window as { navigation?: EventTarget };

if (navigation) {
  addEventListener("submit", (event) => {
    if (event.defaultPrevented || !(event.target as Element).matches('[method="post"]')) return;
    if (classList.contains("waiting")) event.preventDefault();
    classList.add("waiting");
  });
  navigation.addEventListener("navigateerror", release);
  addEventListener("pagehide", release); // Back may show this very page again
}
