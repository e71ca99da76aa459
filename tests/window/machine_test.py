"""The check of the shaders that `make check-machine` runs, with Mesa's software OpenGL and no display."""

import subprocess

from support import BUILD, DATA, Case


class Pictures(Case):
    def check(self, sound=b"", broken=b""):
        """The shaders are text in the program, so a copy can have other ones."""
        if not (BUILD / "check-machine").exists():
            self.skipTest("built without the window")
        code = (BUILD / "check-machine").read_bytes()
        self.assertIn(sound, code)
        program = self.write("check", code.replace(sound, broken.ljust(len(sound))))
        program.chmod(0o755)
        (self.tmp / "data").symlink_to(DATA / "swift")
        return subprocess.run([program, ".", ".", "renderer pictures"], cwd=self.tmp, env={"LIBGL_ALWAYS_SOFTWARE": "1"}, capture_output=True, text=True, timeout=120)

    def test_sound_shaders_pass(self):
        result = self.check()
        self.assertEqual((result.returncode, result.stdout.count("| same")), (0, 8), result)
        self.assertRegex(result.stdout, "Renderer: .*, OpenGL [34]")
        self.assertEqual(self.pixels(self.tmp / "whole.png")[0], 1600)

    def test_bars_that_are_a_little_too_low_fail(self):
        result = self.check(b"place.y > cell.a * 255.0", b"place.y > cell.a * 225.0")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, "whole.png: bars.*DIFFERENT")

    def test_text_that_is_too_faint_fails(self):
        result = self.check(b"colour.a * texture(image, place).r", b"pow(texture(image,place).r,30.)")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, "with text and lines.*DIFFERENT")
