// This page is shown at any depth, and the site's address was not known when it was built.
async function findHome() {
  const isHome = async (folder) => (await fetch(new URL("licences.html", folder))).ok;
  let home = new URL(".", location);
  while (home.pathname !== "/" && !(await isHome(home))) home = new URL("..", home);
  return home;
}

const link = document.getElementById("home");
link.href = await findHome();
link.hidden = false;
