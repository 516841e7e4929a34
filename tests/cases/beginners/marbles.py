import random
import copy

class Hat:
    def __init__(self, **balls):
        self.contents = []
        for color, n in balls.items():
            self.contents += [color] * n
    def draw(self, k):
        if k >= len(self.contents):
            return self.contents
        drawn = []
        for _ in range(k):
            drawn.append(self.contents.pop(random.randrange(len(self.contents))))
        return drawn

def experiment(hat, expected_balls, num_balls_drawn, num_experiments):
    m = 0
    for _ in range(num_experiments):
        h = copy.deepcopy(hat)
        balls = h.draw(num_balls_drawn)
        if all(balls.count(c) >= n for c, n in expected_balls.items()):
            m += 1
    return m / num_experiments

hat = Hat(black=6, red=4, green=3)
probability = experiment(hat=hat, expected_balls={"red": 2, "green": 1}, num_balls_drawn=5, num_experiments=20000)
print(probability)
