use twinframe::prelude::*;

struct Shared { coins: u32 }
struct Town;
struct Shop;

impl State<Shared> for Town {
    fn update(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        if ctx.input().was_pressed(Key::Enter) {
            states.push(Shop);
        }
        Ok(())
    }

    fn resume(&mut self, _: &mut Context, states: &mut States<Shared>) -> GameResult {
        if let Some(price) = states.take_result::<u32>() {
            states.shared_mut().coins -= price;
        }
        Ok(())
    }
}

impl State<Shared> for Shop {
    fn update(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        if ctx.input().was_pressed(Key::Enter) {
            states.pop_with(states.shared().coins.min(3));
        }
        Ok(())
    }

    fn draws_below(&self) -> bool {
        true
    }
}

fn main() -> std::process::ExitCode {
    App::new("Town").run(|_| Ok(StateStack::new(Shared { coins: 10 }, Town)))
}
